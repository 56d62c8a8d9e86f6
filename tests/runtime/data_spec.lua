-- The data of an exported file comes back exactly, at any size.
local export = require "pacile.model.export"
local pacile = require "pacile"
local exported = require "tests.support.exported"
local scratch = require "tests.support.scratch"

-- What a function of the value prints, under each Lua.
local function assert_prints(expected, value, body)
  local folder = scratch.folder()
  local script = folder:write("show.lua", ("local value = dofile(%q) %s"):format(
    folder:write("value.lua", export.chunk(value)), body))
  for _, engine in ipairs(exported.engines) do
    local output, errors = scratch.run(engine .. " " .. scratch.quote(script))
    -- LuaJIT may round the seventeenth digit the other way, which is the same number.
    output = output:gsub("<(%-?%d[%d.e+-]*)>", function(digits)
      return ("<%.17g>"):format(tonumber(digits))
    end)
    assert(output == expected, ("under %s: %s%s"):format(engine, output:sub(1, 200), errors))
  end
  folder:close()
end

local function list_of(count, item)
  local list = {}
  for index = 1, count do
    list[index] = item(index)
  end
  return list
end

describe("exported data", function()
  it("keeps every bit of every number", function()
    local rng = pacile.rng(1)
    local edges = { 5e-324, -2.2250738585072014e-308, 1.7976931348623157e308, 1 / 0, -1 / 0, 0.0, 0.1, 2 ^ 53, -2 ^ 31 }
    local lists = {
      edges,
      list_of(500, function(index) return edges[index] or rng:normal() * 10 ^ (index - 250) end),
      list_of(500, function(index) return edges[index % #edges + 1] end),
      list_of(500, function() return (string.unpack("f", string.pack("f", rng:normal()))) end),
      list_of(500, function(index) return (index - 250) * 8000000 end),
      list_of(500, function() return 7 end),
    }
    local expected = {}
    for index, list in ipairs(lists) do
      expected[index] = ("<%.17g>"):rep(#list):format(table.unpack(list))
    end
    assert_prints(table.concat(expected), lists,
      "for _, list in ipairs(value) do for _, number in ipairs(list) do io.write(('<%.17g>'):format(number)) end end")
  end)

  it("keeps every byte of every string", function()
    local few = { "", "]]", "]=]", '"..os.exit()..\"', "\\", "\r\n--", "\0001", "\255\254", "%s" }
    local many = list_of(256, function(index) return string.char(index - 1) .. "1" end)
    assert_prints(table.concat(few, "|") .. table.concat(many, "|"), { few, many },
      "io.write(table.concat(value[1], '|'), table.concat(value[2], '|'))")
  end)

  it("may have more entries than a function has constants", function()
    local words, count = {}, 70000
    for index = 1, count do
      words["w" .. index] = index + 0.5
    end
    local records = list_of(count, function(index) return { "a" .. index, index + 0.25, -index, -index - 0.25 } end)
    assert_prints("70000.5 70000 a69999 -70000.25", { words = words, records = records },
      "io.write(value.words.w70000, ' ', #value.records, ' ', value.records[69999][1], ' ', value.records[70000][4])")
  end)
end)
