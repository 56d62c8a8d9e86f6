-- What the targets for the parsers share.
local core = require "pacile.core"
local json = require "pacile.support.json"
local pacile = require "pacile"
local schema = require "pacile.data.schema"

local reader = {}

-- Any text gives a message, or a data set that hangs together and that a model could remember.
function reader.check(text, options)
  local data, problem = pacile.data.parse(text, options)
  if not data then
    assert(type(problem) == "string", "a refusal without a message")
    return nil
  end
  local rows, columns = data.x:shape()
  core.matrix.check_cells(data.x, "x", true)
  assert(rows == data:size() and (not data.y or (data.tokens and #data.y or data.y:shape()) == rows),
    "x and y differ in rows")
  for _, text_column in next, data.texts and (data.texts[1] and { data.texts } or data.texts) or {} do
    assert(#text_column == rows and utf8.len(table.concat(text_column)), "texts are missing, or not UTF-8")
  end
  if columns < 1000 then
    assert(#data.feature_names == columns, "a feature has no name")
    assert(schema.validate((json.decode(json.encode(schema.of(data))))))
  end
  return data
end

-- An input's length chooses its options, so that seeds are plain files and most mutations keep the choice.
function reader.target(variants)
  local function run(text)
    local options = variants[#text % #variants + 1]
    local data = reader.check(text, options)
    if data and #text % 3 == 0 then
      reader.check(text:sub(1, #text * 3 // 4), { format = options.format, like = data })
    end
  end
  return { run = run }
end

return reader
