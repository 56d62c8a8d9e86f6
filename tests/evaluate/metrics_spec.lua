local expect = require "tests.support.expect"
local pacile = require "pacile"

local metrics = pacile.metrics

-- From scikit-learn 1.9.0, with zero_division=1, on what `generate` gives. `first` and `last` are those labels'
-- precision, recall, F1, Jaccard index, average precision and support.
local REFERENCE = {
  {
    seed = 1, rows = 40, labels = 6,
    measures = {
      hamming_loss = 0.325, subset_accuracy = 0.1, micro_f1 = 0.41791044776119,
      micro_jaccard = 0.26415094339623, macro_f1 = 0.47675235126331, macro_jaccard = 0.37414709473533,
      example_f1 = 0.39011904761905, example_jaccard = 0.31208333333333, ranking_loss = 0.31777777777778,
      average_precision = 0.719375, ndcg = 0.6172144845945,
    },
    graded_ndcg = 0.79734254439803, graded_ndcg_at_2 = 0.56361631579496,
    first = { 0.75, 0.4, 0.52173913043478, 0.35294117647059, 0.5284374619413, 15 },
    last = { 1, 1, 1, 1, 0, 0 },
  },
  {
    seed = 2, rows = 25, labels = 11,
    measures = {
      hamming_loss = 0.36, subset_accuracy = 0.04, micro_f1 = 0.34437086092715,
      micro_jaccard = 0.208, macro_f1 = 0.39369516714014, macro_jaccard = 0.27827462941099,
      example_f1 = 0.32735064935065, example_jaccard = 0.23809523809524, ranking_loss = 0.30461904761905,
      average_precision = 0.67411296296296, ndcg = 0.77083274324052,
    },
    graded_ndcg = 0.75575931920443, graded_ndcg_at_2 = 0.48909723238617,
    first = { 0.33333333333333, 0.4, 0.36363636363636, 0.22222222222222, 0.38285714285714, 5 },
    last = { 1, 1, 1, 1, 0, 0 },
  },
  {
    seed = 3, rows = 200, labels = 3,
    measures = {
      hamming_loss = 0.31833333333333, subset_accuracy = 0.27, micro_f1 = 0.31541218637993,
      micro_jaccard = 0.18723404255319, macro_f1 = 0.21121292126107, macro_jaccard = 0.12558479532164,
      example_f1 = 0.33, example_jaccard = 0.315, ranking_loss = 0.2225,
      average_precision = 0.84708333333333, ndcg = 0.51388286757708,
    },
    graded_ndcg = 0.82850047402445, graded_ndcg_at_2 = 0.6759110126129,
    first = { 0.35384615384615, 0.31944444444444, 0.33576642335766, 0.20175438596491, 0.63599598060486, 72 },
    last = { 1, 0, 0, 0, 0.0063291139240506, 1 },
  },
}

-- Tied scores, empty rows, a label that never occurs and, for seed 3, a full row. The generator is MINSTD,
-- which any language can repeat.
local function generate(seed, rows, labels)
  local state = seed
  local function draw(cells)
    local matrix = pacile.matrix.zeros(rows, labels)
    for row = 1, rows do
      for label = 1, labels do
        state = state * 48271 % 2147483647
        matrix:set(row, label, cells[state // 1024 % #cells + 1])
      end
    end
    return matrix
  end
  local y, z, noise, graded = draw { 1, 0, 0 }, draw { 1, 0, 0 }, draw { 0, 1, 2, 3 }, draw { 0, 1, 2, 3 }
  local scores = (noise + y) / 4
  for row = 1, rows do
    y:set(row, labels, 0)
    z:set(row, labels, 0)
  end
  for label = 1, labels do
    y:set(1, label, 0):set(2, label, 0):set(4, label, seed == 3 and 1 or y:get(4, label))
    z:set(1, label, 0):set(3, label, 0)
    graded:set(1, label, 0)
  end
  return z, y, scores, graded
end

describe("pacile.metrics", function()
  for _, case in ipairs(REFERENCE) do
    it("matches scikit-learn for seed " .. case.seed, function()
      local z, y, scores, graded = generate(case.seed, case.rows, case.labels)
      local summary, of_sets = metrics.summary(z, y, { scores = scores }), metrics.summary(z, y)
      for name, value in pairs(case.measures) do
        expect.close(value, summary[name], 1e-13)
        expect.close(value, metrics[name](of_sets[name] and z:to_sparse() or scores, y:to_table()), 1e-13)
      end
      expect.close(case.graded_ndcg, metrics.ndcg(scores, graded), 1e-13)
      expect.close(case.graded_ndcg_at_2, metrics.ndcg(scores, graded * 5e307, { k = 2 }), 1e-13)
      local report = metrics.per_label(z, y, { scores = scores })
      for expected, label in pairs { [case.first] = report[1], [case.last] = report[case.labels] } do
        expect.close(expected,
          { label.precision, label.recall, label.f1, label.jaccard, label.average_precision, label.support }, 1e-13)
      end
    end)
  end

  it("scores empty against empty as 1", function()
    local y = { { 0, 0, 0 }, { 1, 0, 0 }, { 1, 1, 0 }, { 1, 0, 0 } }
    local z = { { 0, 0, 0 }, { 0, 1, 0 }, { 1, 0, 0 }, { 1, 0, 0 } }
    local found = metrics.summary(z, y)
    expect.close({ 1 / 4, 1 / 2, 4 / 7, 2 / 3, 3 / 5, 5 / 8 }, { found.hamming_loss, found.subset_accuracy,
      found.micro_f1, found.example_f1, found.macro_f1, found.example_jaccard })
    assert.same({
      name = "a", support = 3, true_positives = 2, false_positives = 0, false_negatives = 1, true_negatives = 1,
      precision = 1, recall = 2 / 3, f1 = 0.8, jaccard = 2 / 3,
    }, metrics.per_label(z, y, { names = { "a", "b", "c" } })[1])
  end)

  it("gains nothing from tied scores, wherever the true label is", function()
    local tied = { { 0.5, 0.5, 0.5, 0.5 } }
    for _, y in ipairs { { { 1, 0, 0, 0 } }, { { 0, 0, 0, 1 } } } do
      assert.equal(1 / 4, metrics.average_precision(tied, y))
      assert.equal(1, metrics.ranking_loss(tied, y))
      assert.equal(1 / 4, metrics.precision_at_k(tied, y, { k = 1 }))
    end
  end)

  it("gives precision at k as the mean over the ways to break ties", function()
    local _, y, scores = generate(4, 30, 5)
    local rng, draws = pacile.rng(1), 2000
    for k = 1, 5 do
      local top, total = pacile.loss.top_k { labels = 5, k = k }, 0
      for _ = 1, draws do
        local jittered = pacile.matrix.join { pacile.matrix.zeros(30, 1), scores + rng:uniform(30, 5) / 10 }
        total = total + top:decode(jittered):dot(y) / (30 * k)
      end
      expect.close(total / draws, metrics.precision_at_k(scores, y, { k = k }), 0.003)
    end
  end)

  it("names what is wrong with its input", function()
    local y = { { 1, 0 }, { 0, 1 } }
    expect.raises("row 2, column 1 of z is 0.7", metrics.micro_f1, { { 1, 0 }, { 0.7, 1 } }, y)
    expect.raises("row 1, column 2 of y is 2", metrics.ranking_loss, y, { { 1, 2 }, { 0, 1 } })
    expect.raises("z has the shape 1 x 2", metrics.hamming_loss, { { 1, 0 } }, y)
    expect.raises("row 1, column 1", metrics.ndcg, { { 0 / 0, 0 }, { 0, 1 } }, y)
    expect.raises("relevance must be at least 0", metrics.ndcg, y, { { -1, 0 }, { 0, 1 } })
    expect.raises("empty", metrics.macro_f1, {}, {})
    expect.raises("k must be", metrics.precision_at_k, y, y, { k = 3 })
    expect.raises("needs the setting k", metrics.precision_at_k, y, y)
    expect.raises("1 names for 2 labels", metrics.per_label, y, y, { names = { "a" } })
    expect.raises("must be 2 by 2", metrics.per_label, y, y, { scores = { { 1, 2, 3 }, { 1, 2, 3 } } })
  end)
end)
