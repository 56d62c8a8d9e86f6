local pacile = require "pacile"
local written = require "tests.support.written"

local file, decimals, read_alike = written.file, written.decimals, written.read_alike

describe("a column that gives the answer away", function()
  local function left_out(count, line, options, is_shuffled)
    local _, columns = read_alike(file("c,v,y", count, function(row, rng)
      local answer = row <= count // 2 and "a" or "b"
      return line(row, rng, answer), decimals(rng:normal()), answer
    end, is_shuffled), options)
    return columns.left_out and columns.left_out[1].name .. ": " .. columns.left_out[1].reason
  end

  it("is a counter of rows, also shuffled or with gaps", function()
    for _, count in ipairs { 100, 30000 } do
      assert.equal("c: it counts the rows", left_out(count, function(row) return row end))
      assert.equal("c: it counts the rows", left_out(count, function(row) return 5000 + 10 * row end, nil, true))
      assert.truthy(left_out(count, function(row, rng) return 8 * row + rng:integer(0, 7) end))
    end
    assert.is_nil(left_out(99, function(row) return row end))
    assert.is_nil(left_out(100, function(row) return row end, { target = "y", keep = "c" }))
    assert.is_nil(left_out(100, function(row) return row end, { target = "y", ignore = "v" }))
    assert.is_nil(left_out(300, function(_, rng) return rng:integer(1, 1000000) end))
  end)

  it("is a counter among sparse rows", function()
    local rng, libsvm = pacile.rng(1), {}
    local arff = { "@relation r\n@attribute v numeric\n@attribute c numeric\n@attribute y {a,b}\n@data" }
    for row = 1, 3000 do
      libsvm[row] = ("%d 1:%.3f 4:%d 5:%d"):format(row // 1500, rng:normal(), row, rng:integer(2, 900))
      arff[row + 1] = ("{0 %.3f,1 %d%s}"):format(rng:normal(), row, row > 1500 and ",2 b" or "")
    end
    local data = read_alike(table.concat(libsvm, "\n"), { format = "libsvm" })
    assert.same({ 0, 3000 },
      { data.x:select_columns({ 4 }):count_nonzero(), data.x:select_columns({ 5 }):count_nonzero() })
    assert.equal(7, assert(pacile.data.parse(table.concat(libsvm, "\n"), { keep = 4 })).x:get(7, 4))
    assert.same({ 1, 0, 0, 0, 2 }, assert(pacile.data.parse("0 1:1 4:9 5:2", { like = data })).x:row(1))
    assert.same({ "v" }, read_alike(table.concat(arff, "\n"), { target = "y", format = "arff" }).feature_names)
  end)

  it("matches the answer among sparse rows", function()
    local rng, classes, amounts = pacile.rng(1), {}, {}
    local arff = { "@relation r\n@attribute v numeric\n@attribute c numeric\n@attribute y {a,b}\n@data" }
    for row = 1, 3000 do
      local is_rare, amount = rng:uniform() < 0.1, rng:integer(1, 9999)
      local nearly = is_rare ~= (row % 100 == 0)
      classes[row] = ("%s 1:%.3f%s%s"):format(is_rare and "+1" or "-1", rng:normal(), is_rare and " 2:1" or "",
        nearly and " 3:1" or "")
      amounts[row] = ("%.2f 1:%.3f 2:%d"):format(amount / 100, rng:normal(), amount)
      arff[row + 1] = ("{0 %.3f%s}"):format(rng:normal(), is_rare and ",1 5,2 b" or "")
    end
    for _, lines in ipairs { classes, amounts } do
      local data, columns = read_alike(table.concat(lines, "\n"), { format = "libsvm" })
      assert.same({ { name = "2", reason = "it matches the answer one to one" } }, columns.left_out)
      assert.equal(0, data.x:select_columns({ 2 }):count_nonzero())
    end
    assert.same({ "v" }, read_alike(table.concat(arff, "\n"), { target = "y", format = "arff" }).feature_names)
  end)

  it("matches the answer one to one", function()
    for _, cells in ipairs { { a = "yes", b = "no" }, { a = 0.5, b = 7 }, { a = "", b = "gone" } } do
      for _, count in ipairs { 100, 30000 } do
        assert.equal("c: it matches the answer one to one", left_out(count, function(_, _, y) return cells[y] end))
      end
    end
    assert.is_nil(left_out(200, function(row, _, y) return row == 7 and "b" or y end))
    local _, columns = read_alike(file("cents,v,y", 200, function(_, rng)
      local cents = rng:integer(1, 99999)
      return cents, decimals(rng:normal()), cents / 100
    end))
    assert.same({ "v" }, columns.names)
  end)
end)
