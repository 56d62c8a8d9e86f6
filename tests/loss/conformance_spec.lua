-- What every loss must do, checked against brute force over its outputs.
local cases = require "tests.support.loss_cases"
local core = require "pacile.core"
local expect = require "tests.support.expect"
local pacile = require "pacile"
local protocol = require "pacile.loss.protocol"
local tables = require "tests.support.tables"

-- Plain values as a data set would hold them.
local function batch(values)
  local rows = {}
  for index, value in ipairs(values) do
    if type(value) == "string" then
      return values
    end
    rows[index] = type(value) == "table" and value or { value }
  end
  return pacile.matrix.new(rows)
end

local function first_least(costs)
  local best = 1
  for index, cost in ipairs(costs) do
    best = cost < costs[best] - 1e-12 and index or best
  end
  return best
end

for _, case in ipairs(cases) do
  describe("the " .. case.name .. " loss", function()
    local y = batch(case.answers)
    local adapt = protocol.of(case.loss).adapt
    local loss = adapt and adapt(y) or case.loss
    local definition = protocol.of(loss)
    local phi, psi = loss:embed(y), loss:embed_output(batch(case.outputs))

    local function each_pair(visit)
      for i, output in ipairs(case.outputs) do
        for j, answer in ipairs(case.answers) do
          visit(loss:value(output, answer), output, answer, i, j)
        end
      end
    end

    it("is the inner product of its embeddings", function()
      local products = psi * phi:transpose()
      assert.same({ #case.answers, loss.dimension }, { phi:shape() })
      each_pair(function(value, _, _, i, j)
        expect.close(value, products:get(i, j), 1e-14)
      end)
    end)

    it("has the largest norm of an output as c_delta", function()
      expect.close(psi:row_norms():max(), loss.c_delta, 1e-14)
    end)

    it("stays in its range, and is 0 or 1 if it says so", function()
      local low, high, binary = math.huge, -math.huge, true
      each_pair(function(value)
        low, high = math.min(low, value), math.max(high, value)
        binary = binary and (value == 0 or value == 1)
      end)
      assert.equal(loss.range[1], low)
      assert.is_true(high <= loss.range[2])
      assert.equal(binary, definition.binary)
    end)

    it("decodes scores of any sign and size as brute force does", function()
      local rng = pacile.rng(5)
      for _, scale in ipairs { 1, 1e-170, 1e170 } do
        for _, shift in ipairs { 0, 1.5, -1.5 } do
          local scores = rng:normal(60, loss.dimension) + shift
          local decoded, costs = loss:decode(scores * scale), scores * psi:transpose()
          for row = 1, 60 do
            local chosen = loss:embed_output(batch { definition.plain(decoded, row) })
            expect.close(math.min(table.unpack(costs:row(row))), chosen:dot { scores:row(row) }, 1e-12)
          end
        end
      end
    end)

    it("decodes an answer's own embedding to a best output for it", function()
      local values = definition.values(definition.decode(phi), y)
      local costs = phi * psi:transpose()
      for row = 1, #case.answers do
        expect.close(costs:get(row, first_least(costs:row(row))), values:get(row, 1), 1e-14)
      end
    end)

    it("gives outputs as plain values, with integers for whole numbers", function()
      local output = definition.plain(definition.decode(phi), 1)
      assert.equal(type(case.outputs[1]), type(output))
      for _, cell in ipairs(type(output) == "table" and output or { output }) do
        assert.not_equal("float", math.type(cell))
      end
    end)

    it("refuses scores that are not finite, or of the wrong width", function()
      for _, bad in ipairs { 0 / 0, math.huge, -math.huge } do
        local scores = pacile.matrix.zeros(3, loss.dimension):set(2, loss.dimension, bad)
        expect.raises(("row 2, column %d"):format(loss.dimension), loss.decode, loss, scores)
      end
      expect.raises("columns for this loss", loss.decode, loss, pacile.matrix.zeros(1, loss.dimension + 1))
    end)

    it("has coordinates that rebuild the embedding of any rows", function()
      for _, count in ipairs { 1, 2, #case.answers } do
        local some = batch(table.move(case.answers, #case.answers - count + 1, #case.answers, 1, {}))
        local targets, basis, offset = definition.coordinates(some)
        local rebuilt = basis and targets * basis or targets
        if offset then
          rebuilt = rebuilt + (pacile.matrix.zeros(count, 1) + 1) * offset
        end
        expect.close(loss:embed(some), rebuilt, 1e-15)
        assert.is_false(targets:is_sparse())
        assert.is_true(not basis or basis:is_sparse())
        assert.is_true(select(2, targets:shape()) <= loss.dimension)
      end
    end)

    it("has label scores in [0, 1] that follow the answer, if it predicts labels", function()
      assert.equal(definition.output == "labels", definition.label_scores ~= nil)
      if definition.label_scores then
        expect.close(batch(case.outputs), definition.label_scores(loss:embed(case.outputs)), 0.0051)
        local wild = definition.label_scores(pacile.rng(2):normal(50, loss.dimension) * 100)
        assert.is_true(wild:min() >= 0 and wild:max() <= 1)
      end
    end)

    it("declares only the shortcuts that hold", function()
      local labelwise = definition.labelwise
      assert.equal(case.name:find("hamming") ~= nil, labelwise ~= nil)
      assert.equal(case.name == "hamming", definition.counts_errors)
      if not labelwise then
        return
      end
      local labels = #labelwise.weights
      expect.close(1, pacile.matrix.new({ labelwise.weights }):sum())
      expect.close(pacile.loss.hamming({ labels = labels }):embed(y), phi, 0)
      each_pair(function(value, output, answer)
        local sum = 0
        for j, weight in ipairs(labelwise.weights) do
          local cost = output[j] == 1 and labelwise.false_positive[j] or labelwise.false_negative[j]
          sum = sum + (output[j] == answer[j] and 0 or weight * cost)
        end
        expect.close(sum, value, 1e-14)
      end)
      for _, g in ipairs(pacile.rng(3):normal(50, loss.dimension):to_table()) do
        for j, predicted in ipairs(loss:decode(g):row(1)) do
          local margin = labelwise.false_positive[j] * g[2 * j] - labelwise.false_negative[j] * g[2 * j + 1]
          assert.equal(margin > 0, predicted == 1)
        end
      end
    end)

    it("is restored from a model's file, whether or not it is handed in again", function()
      local text = pacile.learner.ridge { loss = loss, lambda = 1 }:fit { x = phi, y = y }:encode()
      local scores = pacile.rng(4):normal(20, loss.dimension)
      local givens = { loss, case.loss, definition.output == "value" and loss or nil }
      for index = 1, 3 do
        local restored = assert(pacile.decode(text, { loss = givens[index] }))
        assert.equal(text, restored:encode())
        assert.same(loss:decode(scores), restored.loss:decode(scores))
      end
    end)

    it("can't be changed", function()
      expect.raises("can't be changed", function()
        loss.c_delta = 0
      end)
      loss.range[2] = -1
      assert.is_true(loss.range[2] > 0)
    end)
  end)
end

describe("the shortcuts of a loss", function()
  local loss = pacile.loss

  it("take equal weights as plain, and equal costs not", function()
    assert.is_true(protocol.of(loss.hamming { labels = 2, weights = { 0.3, 0.3 } }).counts_errors)
    assert.is_false(protocol.of(loss.hamming { labels = 2, false_positive = 2, false_negative = 2 }).counts_errors)
  end)

  it("regress on few coordinates", function()
    local y = pacile.matrix.zeros(3, 40):set(1, 5, 1):set(2, 5, 1):set(2, 9, 1)
    assert.is_true(rawequal(y, (protocol.of(loss.hamming { labels = 40 }).coordinates(y))))
    assert.same({ 3, 5 }, { protocol.of(loss.f1 { labels = 40 }).coordinates(y):shape() })
  end)
end)

describe("the C losses", function()
  it("return or raise, whatever their tables and rows hold", function()
    local rng, returned = pacile.rng(1), 0
    local CELLS = { 0, 1, 1, 2, 2, 3, -1, 0.5, 1e199, -1e199, 1e300, math.huge, 0 / 0, 2 ^ 31 }
    local function random_matrix(rows, columns)
      local matrix, reach = pacile.matrix.zeros(rows, columns), rng:integer(2, #CELLS)
      for cell = 0, rows * columns - 1 do
        matrix:set(cell // columns + 1, cell % columns + 1, CELLS[rng:integer(1, reach)])
      end
      return matrix
    end
    for _, kind in ipairs {
      "hamming", "weighted_hamming", "hierarchy", "all_sets", "listed_sets", "multiclass", "ordinal", "f1", "top_k",
      "ndcg", "permutation",
    } do
      for _ = 1, 150 do
        local parameters = random_matrix(rng:integer(0, 3), rng:integer(1, 3))
        local made, functions = pcall(core.loss.functions, kind, rng:integer(1, 3), parameters)
        for _, name in ipairs(made and tables.sorted_keys(functions) or {}) do
          for columns = 0, 11 do
            local rows = random_matrix(1, columns)
            returned = returned + (pcall(functions[name], rows, rows) and 1 or 0)
          end
        end
      end
    end
    expect.raises("does not suit", core.loss.functions, "f1", 2 ^ 31 - 1)
    assert.is_true(returned > 1000)
  end)
end)
