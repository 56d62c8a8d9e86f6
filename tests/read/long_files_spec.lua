-- Files of many chunks, whose rows go to a block that is sized by a guess.
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local ROWS, WIDTH = 6000, 20

local function cell(row, column)
  return row * 100 + column + 0.5
end

local function numbers(row)
  local cells = {}
  for column = 1, WIDTH do
    cells[column] = cell(row, column)
  end
  return table.concat(cells, ",")
end

local NAMES = ("c"):rep(WIDTH):gsub("()c", "c%1,")

local function assert_numbers(x, first_column)
  assert.equal(ROWS, (x:shape()))
  for row = 1, ROWS do
    for column = 1, WIDTH do
      assert(x:get(row, first_column + column - 1) == cell(row, column), row)
    end
  end
end

describe("a long file", function()
  local folder
  setup(function()
    folder = scratch.folder()
  end)
  teardown(function()
    folder:close()
  end)

  local function written(name, header, line, ending)
    local lines = { header }
    for row = 1, ROWS do
      lines[row + 1] = line(row)
    end
    return folder:write(name, table.concat(lines, ending or "\n"))
  end

  for name, note_length in pairs {
    ["keep their length"] = function() return 1 end,
    ["get a little shorter"] = function(row) return row < ROWS // 2 and 14 or 1 end,
    ["get much shorter"] = function(row) return row < ROWS // 4 and 500 or 1 end,
    ["get much longer"] = function(row) return row < ROWS // 2 and 1 or 500 end,
  } do
    for ending_name, ending in pairs { LF = "\n", CRLF = "\r\n", CR = "\r" } do
      it(("is read whole when its lines %s, and end in %s"):format(name, ending_name), function()
        local path = written("notes.csv", "note,y,user," .. NAMES:sub(1, -2), function(row)
          return ("%s,k%d,u%d,%s"):format(("n"):rep(note_length(row)), row % 3, row // 2, numbers(row))
        end, ending)
        local data = assert(pacile.data.read(path, { ignore = "note", target = "y", groups = "user" }))
        assert_numbers(data.x, 1)
        for row = 1, ROWS do
          assert(data.y:get(row, 1) == row % 3 + 1 and data.groups[row] == "u" .. row // 2, row)
        end
      end)
    end
  end

  for _, kinds in ipairs { 2, 5 } do
    it(("moves its numbers right to make room for %d categories"):format(kinds), function()
      local data = assert(pacile.data.read(written("kinds.csv", "kind," .. NAMES .. "y", function(row)
        return ("k%d,%s,%d"):format(row % kinds, numbers(row), row % 2)
      end), { labels = "y", keep = "kind" }))
      assert_numbers(data.x, kinds + 1)
      for row = 1, ROWS do
        assert(data.x:get(row, row % kinds + 1) == 1 and data.x:get(row, (row + 1) % kinds + 1) == 0, row)
      end
    end)
  end

  it("may show late that its answers are a quantity", function()
    local function answer(row)
      return row < ROWS // 2 and row % 4 + 7 or row + 0.25
    end
    local data = assert(pacile.data.read(written("late.csv", NAMES .. "y", function(row)
      return numbers(row) .. "," .. answer(row)
    end), { target = "y" }))
    assert_numbers(data.x, 1)
    for row = 1, ROWS do
      assert(data.y:get(row, 1) == answer(row), row)
    end
  end)

  it("may turn to sparse rows late", function()
    local header = "@relation r\n" .. NAMES:gsub("(%w+),", "@attribute %1 numeric\n") .. "@data"
    local data = assert(pacile.data.read(written("late.arff", header, function(row)
      local column = -1
      return row < ROWS - 100 and numbers(row) or "{" .. numbers(row):gsub("[^,]+", function(text)
        column = column + 1
        return column .. " " .. text
      end) .. "}"
    end)))
    assert.is_true(data.x:is_sparse())
    assert_numbers(data.x, 1)
  end)

  it("of numbers is not held twice, even as garbage", function()
    local path = written("wide.csv", ("0,"):rep(5 * WIDTH - 1) .. "0", function(row)
      return (numbers(row) .. ","):rep(4) .. numbers(row)
    end)
    assert(pacile.data.read(path))
    collectgarbage("stop")
    local before = collectgarbage("count")
    local data = pacile.data.read(path, { header = false })
    local allocated = (collectgarbage("count") - before) * 1024
    collectgarbage("restart")
    local rows, columns = data.x:shape()
    assert.equal(5 * WIDTH, columns)
    assert.is_true(allocated < 1.5 * 8 * rows * columns, allocated / (8 * rows * columns))
  end)

  it("reads through the objects of a host's own io.open", function()
    local path = written("wrapped.csv", NAMES .. "class", function(row)
      return numbers(row) .. "," .. (row % 2 == 0 and "even" or "odd")
    end)
    local open, wrapped = io.open, 0
    finally(function()
      rawset(io, "open", open)
    end)
    rawset(io, "open", function(...)
      local file, object = assert(open(...)), {}
      for _, method in ipairs { "read", "seek", "close" } do
        object[method] = function(_, ...)
          return file[method](file, ...)
        end
      end
      wrapped = wrapped + 1
      return object
    end)
    assert_numbers(assert(pacile.data.read(path, { target = "class" })).x, 1)
    assert.is_true(wrapped > 0)
  end)
end)
