-- Random tables that pandas, NumPy and Python's csv and json wrote. PACILE_WRITTEN may name a folder with more.
local cjson = require "cjson"
local pacile = require "pacile"

local FOLDER = os.getenv("PACILE_WRITTEN") or "tests/fixtures/written"

local function columns_of(data)
  local columns = {}
  for place, name in ipairs(data.feature_names) do
    columns[name] = data.x:column(place)
    for row, cell in ipairs(columns[name]) do
      columns[name][row] = cell ~= cell and cjson.null or cell
    end
  end
  return columns
end

local function tags_of(data)
  local rows = {}
  for row = 1, data:size() do
    rows[row] = {}
    for label, name in ipairs(data.label_names) do
      rows[row][#rows[row] + 1] = data.y:get(row, label) == 1 and name or nil
    end
  end
  return rows
end

describe("a table that Python wrote", function()
  for line in io.lines(FOLDER .. "/expected.jsonl") do
    local case = cjson.decode(line)
    it("reads back equal from " .. case.file, function()
      local data = assert(pacile.data.read(FOLDER .. "/" .. case.file, case.options))
      assert.same({ case.x, case.texts, case.tags }, { columns_of(data), data.texts, data.y and tags_of(data) })
    end)
  end
end)
