local expect = require "tests.support.expect"
local limits = require "pacile.read.limits"
local pacile = require "pacile"
local parsed = require "tests.support.parsed"
local schema = require "pacile.data.schema"
local scratch = require "tests.support.scratch"

describe("the readers' limits", function()
  it("refuse huge sizes without allocating for them", function()
    for text, fragment in pairs {
      ["1000000000000 5 5\n0 1:1\n"] = "declares 1000000000000 rows",
      ["2000000000 60000000 5\n0 1:1\n"] = "declares 2000000000 rows, but there are 1",
      ["1 1099511627776 5\n0 1:1\n"] = "declares 1099511627776 features",
      ["1 5 1099511627776\n0 1:1\n"] = "declares 1099511627776 labels",
      ["0 1099511627776:1\n"] = "the index 1099511627776 is above",
      ["0 18446744073709551617:1\n"] = "is above",
      ["1099511627776 1:1\n"] = "the label 1099511627776 is above",
      ["@relation r\n@attribute a real\n@data\n{1099511627776 1}"] = "is above",
    } do
      collectgarbage("stop")
      local before = collectgarbage("count")
      local data, problem = pacile.data.parse(text)
      local taken = collectgarbage("count") - before
      collectgarbage("restart")
      expect.fails(fragment, data, problem)
      assert.is_true(taken < 100)
    end
  end)

  it("keep a high index below them cheap", function()
    assert.same({ 1, limits.features - 1 }, { parsed.text(("0 %d:1"):format(limits.features - 1)).x:shape() })
  end)

  it("refuse long lines, many columns, deep nesting and a y far larger than its file", function()
    parsed.refuses("line 3: a line is longer", "a,b\n1,2\n" .. ("1"):rep(limits.line_bytes + (1 << 17)))
    parsed.refuses("more than 1048576 columns", ("a,"):rep(limits.columns) .. "a\n")
    parsed.refuses("nested more than", "a,b\n1,2\n", { xml = ("<a>"):rep(limits.nesting + 1) })
    parsed.refuses("cells, more than", ("1,20000 1:1\n"):rep(1000))
  end)
end)

describe("a damaged file", function()
  local PIECES = { "\n", ",", ";", '"', "'", "{", "}", "?", " ", "%", "#", ":", "-", ".", "0", "9e", "\\", "\255", "<" }

  local function damaged(text, random)
    for _ = 1, random(3) do
      local place = random(#text + 1)
      local insert = random(3) == 1 and text:sub(random(#text + 1)):sub(1, random(9)) or PIECES[random(#PIECES + 3)]
      text = text:sub(1, place - 1) .. (insert or "") .. text:sub(place + random(3) - 1)
    end
    return text
  end

  local seeds = scratch.run("ls tests/fuzz/seeds/arff/* tests/fuzz/seeds/csv/* tests/fuzz/seeds/libsvm/*")
  for path in seeds:gmatch("%S+") do
    it("made from " .. path .. " gives a sound data set or a message", function()
      local seed, state = scratch.read(path), 1
      local function random(count)
        state = state * 6364136223846793005 + 1442695040888963407
        return (state >> 33) % count + 1
      end
      local choices = { {}, { labels = -1 }, { target = -1 }, { tags = -1 },
        { like = parsed.text(seed, { query = false }) } }
      for _ = 1, tonumber(os.getenv("PACILE_DAMAGE_ROUNDS")) or 150 do
        local text = damaged(seed, random)
        local returned, data, problem = pcall(pacile.data.parse, text, choices[random(#choices)])
        assert(returned, ("%s in %q"):format(data, text))
        assert(data and data:select { 1 } and schema.validate(schema.of(data)) or type(problem) == "string", text)
      end
    end)
  end
end)
