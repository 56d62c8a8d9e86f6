local expect = require "tests.support.expect"
local merge = require("tests.support.tables").merge
local pacile = require "pacile"
local parsed = require "tests.support.parsed"
local scratch = require "tests.support.scratch"

local function lines(header, count, line)
  local all = { header }
  for row = 1, count do
    all[#all + 1] = line(row)
  end
  return table.concat(all, "\n")
end

describe("data.batches", function()
  -- Later rows bring new categories, tags, classes and indices.
  local function table_row(row)
    return ("%d,%d.5,c%d,t%d"):format(row, row, row // 7, row // 10)
  end
  for name, case in pairs {
    ["numbers.csv"] = { lines("v,y", 25, function(row) return row .. "," .. row % 2 end), { labels = -1 } },
    ["tags.csv"] = { lines("id,v,c,t", 25, table_row), { tags = "t" } },
    ["classes.csv"] = { lines("id,v,c,t", 30, table_row), { target = "t" } },
    ["bare.csv"] = { lines(nil, 25, table_row), { target = -1, ignore = 1, header = false } },
    ["late.csv"] = { "v;c;y\n" .. ("1.250;;1\n"):rep(24) .. "0,5;a;0", { labels = -1 } },
    ["wide.svm"] = { lines(nil, 25, function(row) return ("%d %d:1"):format(row // 5, 25 - row) end), {} },
    ["sparse.arff"] = {
      lines("@relation '-C 1'\n@attribute y {0,1}\n@attribute s string\n@data", 25, function(row)
        return ("{0 %d,1 s%d}"):format(row % 2, row // 4)
      end),
      {},
    },
  } do
    it("gives the rows and columns of a whole read of " .. name, function()
      local folder = scratch.folder()
      local path = folder:write(name, case[1])
      local whole, first = assert(pacile.data.read(path, case[2])), 1
      for batch in assert(pacile.data.batches(path, merge(case[2], { rows = 10 }))) do
        local wanted = {}
        for row = first, math.min(first + 9, whole:size()) do
          wanted[#wanted + 1] = row
        end
        assert.same(parsed.content(whole:select(wanted)), parsed.content(batch))
        first = first + 10
      end
      assert.equal(31, first)
    end)
  end

  it("returns a fault in the first batch, and raises one in a later batch", function()
    local folder = scratch.folder()
    local path = folder:write("bad.csv", "a,b\n1,2\n3,4\n5,x\n")
    expect.fails("line 4", pacile.data.batches(path))
    local next_batch = assert(pacile.data.batches(path, { rows = 2, like = parsed.text("a,b\n1,2\n") }))
    assert.equal(2, next_batch():size())
    expect.raises("line 4", next_batch)
    expect.raises("line 4", next_batch)
    expect.fails("absent.csv", pacile.data.batches(folder:path("absent.csv")))
  end)

  it("holds no more memory late in a stream than early", function()
    local folder = scratch.folder()
    local path = folder:write("long.csv", lines("key,v,t", 60000, function(row)
      return ("k%d,%d,t%d;u%d"):format(row, row, row % 151, row % 149)
    end))
    local held = {}
    for batch in assert(pacile.data.batches(path, { tags = "t", keep = "v", rows = 5000 })) do
      assert.same({ "v" }, batch.feature_names)
      collectgarbage()
      held[#held + 1] = collectgarbage("count")
    end
    assert.equal(12, #held)
    assert.is_true(held[11] < held[2] + 500)
  end)
end)

describe("a long read", function()
  local function note_row(row)
    return ('%d,"😀 line\r\nbreak %d"\r'):format(row, row % 3)
  end

  it("is not upset by where its chunks end", function()
    local text = lines("v,note\r", 12000, note_row) .. "\n"
    for padding = 0, 5 do
      local padded = (" "):rep(padding) .. text
      for _, saved in ipairs { padded, parsed.utf16("\u{FEFF}" .. padded, padding % 2 == 0 and "<" or ">") } do
        local data = parsed.text(saved, { keep = "v" })
        assert.same({ 12000 * 12001 / 2, 4000, 4000, 4000 }, data.x:column_sums():row(1))
      end
    end
    parsed.refuses("line 24002", text .. "x,y")
  end)

  it("reports progress, and can yield or be cancelled there", function()
    local text, reports = lines("v,note", 12000, note_row), {}
    local run = coroutine.wrap(function()
      return pacile.data.parse(text, { progress = coroutine.yield })
    end)
    repeat
      reports[#reports + 1] = run()
    until reports[#reports].x
    assert.is_true(#reports > 3 and reports[1].done < reports[2].done)
    assert.same({ stage = "reading", done = #text, total = #text }, reports[#reports - 1])
    expect.raises("cancelled", pacile.data.parse, text, { progress = function() return false end })
  end)
end)

describe("a file of millions of cells", function()
  it("keeps every row in its place", function()
    local zeros = (",0"):rep(499)
    local data = parsed.text(lines(nil, 20000, function(row) return row .. zeros end), { header = false, keep = 1 })
    for row, cell in ipairs(data.x:column(1)) do
      assert(cell == row)
    end
    assert.same({ 20000, 20000 * 20001 / 2 }, { data:size(), data.x:sum() })
  end)
end)
