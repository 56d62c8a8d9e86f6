local communicator = require "pacile.support.communicator"
local core = require "pacile.core"
local digest = require "pacile.data.digest"
local distinct = require "pacile.data.distinct"
local expect = require "tests.support.expect"
local group_means = require "pacile.certify.group_means"
local pacile = require "pacile"
local packing = require "pacile.support.packing"
local spool = require "pacile.learner.stream.spool"

describe("packing", function()
  it("gives back plain values and matrices", function()
    local plain = { 1, 2.5, "a\0b", false, { [7] = true, name = {} }, [-1] = math.mininteger }
    assert.same(plain, packing.unpack(packing.pack(plain)))
    local sparse = pacile.matrix.sparse({ { [2] = 3 }, {} }, 4)
    local back = packing.unpack(packing.pack { sparse, pacile.matrix.new { { pacile.data.missing, 1 } } })
    assert.same({ sparse:to_table(), true }, { back[1]:to_table(), back[1]:is_sparse() })
    assert.not_equal(back[2]:get(1, 1), back[2]:get(1, 1))
    expect.raises("not a function", packing.pack, { print })
  end)
end)

describe("the temporary file", function()
  it("gives back values with large and small matrices, in any order and after one is replaced", function()
    local file, rng = spool.new(), pacile.rng(1)
    local first, second = { rng:normal(2000, 2), "a", { x = rng:normal(2, 2), y = rng:normal(1, 1024) } }, "b"
    local records = { file:add(first), file:add(rng:normal(3000, 1)), file:add(second) }
    local later = rng:normal(3000, 1)
    file:replace(records[2], later)
    assert.equal(second, file:read(records[3]))
    assert.equal(later, file:read(records[2]))
    assert.equal(packing.pack(first[3].y), packing.pack(file:read(records[1])[3].y))
    assert.equal(first[1], file:read(records[1])[1])
    file:close()
  end)
end)

describe("the distinct digests", function()
  it("estimate their number when there are too many to keep", function()
    local digests, seen = digest.matrix(pacile.rng(1):normal(300000, 1)), distinct.new()
    seen:add(core.matrix.slice(digests, 1, 200000):column(1))
    seen:add(core.matrix.slice(digests, 150001, 300000):column(1))
    local kept, count = seen:finish(communicator.new())
    assert.is_true(#kept <= 100000)
    expect.close(1, count / 300000, 0.03)
  end)
end)

describe("the groups' means", function()
  it("are right through many buckets and blocks", function()
    local job = { comm = communicator.new(), budget = 20000, spool = spool.new() }
    local add, finish = group_means.new(300, 1, job)
    local rng, sums, sizes, expected, found, visits = pacile.rng(1), {}, {}, {}, {}, 0
    for _ = 1, 20 do
      local names, values = {}, rng:normal(100, 1)
      for row = 1, 100 do
        local name = rng:integer(1, 300)
        names[row], sums[name], sizes[name] = name, (sums[name] or 0) + values:get(row, 1), (sizes[name] or 0) + 1
      end
      add(digest.names(names), values)
    end
    finish(function(means)
      table.move(means:column(1), 1, means:shape(), #found + 1, found)
      visits = visits + 1
    end)
    job.spool:close()
    for name, sum in pairs(sums) do
      expected[#expected + 1] = sum / sizes[name]
    end
    table.sort(expected)
    table.sort(found)
    expect.close(expected, found)
    assert.is_true(visits > 10)
  end)
end)
