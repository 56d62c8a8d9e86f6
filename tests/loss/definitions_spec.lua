-- Each loss's conventions, settings and errors.
local expect = require "tests.support.expect"
local pacile = require "pacile"
local reference = require "tests.support.reference"

local loss = pacile.loss

describe("the losses", function()
  it("embed label sets as the reference does", function()
    expect.close(reference.embedding, loss.hamming({ labels = 2 }):embed(reference.y))
  end)

  it("have the values worked out by hand", function()
    local z, y = { 1, 1, 0, 0 }, { 1, 0, 1, 1 }
    expect.close(3 / 4, loss.hamming({ labels = 4 }):value(z, y))
    local costly = loss.hamming { labels = 4, weights = { 1, 2, 3, 4 }, false_positive = 5 }
    expect.close((2 * 5 + 3 + 4) / 10, costly:value(z, y))
    expect.close({ 0, 5 }, costly.range)
    expect.close(1 - 2 / 5, loss.f1({ labels = 4 }):value(z, y))
    expect.close(0, loss.f1({ labels = 2 }):value({ 0, 0 }, { 0, 0 }))
    expect.close(1 / 2, loss.top_k({ labels = 4, k = 2 }):value(z, y))
    expect.close(1, loss.zero_one({ labels = 4, outputs = "seen" }):value(z, y))
    expect.close(7, loss.multiclass({ classes = 2, costs = { { 0, 7 }, { 1, 0 } } }):value(2, 1))
    expect.close(3 / 4, loss.ordinal({ levels = 5 }):value(2, 5))
    expect.close(1, loss.permutation({ items = 5 }):value({ 5, 4, 3, 2, 1 }, { 1, 2, 3, 4, 5 }))
    local third = 1 / math.log(3, 2)
    expect.close(1 - (3 * third + 1 / 2) / (3 + third), loss.ndcg({ items = 3 }):value({ 2, 1, 3 }, { 3, 0, 1 }))
    expect.close(0, loss.ndcg({ items = 2 }):value({ 2, 1 }, { 0, 0 }))
    expect.close(0, loss.ndcg({ items = 3 }):value({ 2, 1, 3 }, { 1.7e308, 1.7e308, 1.7e308 }), 0)
  end)

  it("have the exact c_delta at every small size", function()
    for labels = 1, 9 do
      local f1, sets = loss.f1 { labels = labels }, pacile.matrix.zeros(labels + 1, labels)
      for size = 1, labels do
        for label = 1, size do
          sets:set(size + 1, label, 1)
        end
      end
      expect.close(f1:embed_output(sets):row_norms():max(), f1.c_delta)
      local permutation = loss.permutation { items = labels + 1 }
      expect.close(permutation:embed_output(pacile.rng(1):permutation(labels + 1)):norm(), permutation.c_delta)
    end
  end)

  it("keep a weighted loss within its range", function()
    local rng = pacile.rng(1)
    for _ = 1, 50 do
      local weighted = loss.hamming { labels = 7, weights = (rng:uniform(1, 7) * 1e308):row(1) }
      assert.equal(1, weighted.range[2])
      assert.equal(1, weighted:value({ 1, 1, 1, 0, 0, 0, 1 }, { 0, 0, 0, 1, 1, 1, 0 }))
    end
  end)

  it("keep the order of label scores outside [0, 1]", function()
    local model = pacile.learner.ridge { loss = loss.top_k { labels = 6, k = 1 }, lambda = 1 }
      :fit { x = { { 0 } }, y = { { 1, 0, 0, 0, 0, 0 } } }
    local scores = model:with { intercept = { { 1, -3, -0.1, 0, 0.4, 1.1, 9 } } }:label_scores { { 0 } }
    assert.equal(0.4, scores:get(1, 4))
    for label = 2, 6 do
      assert.is_true(scores:get(1, label - 1) < scores:get(1, label))
    end
  end)

  it("choose among all sets for up to 12 labels, and among those seen above that", function()
    assert.equal(4096, loss.zero_one({ labels = 12 }).dimension)
    local seen = loss.zero_one { labels = 13 }
    assert.is_nil(seen.dimension)
    expect.raises("no embedding until", seen.embed, seen, pacile.matrix.zeros(1, 13))
    local listed = loss.zero_one { labels = 2, outputs = { { 1, 0 }, { -0.0, 1 }, { 0, 1 } } }
    assert.equal(3, listed.dimension)
    expect.raises("not among this loss's outputs", listed.embed_output, listed, { 1, 1 })
  end)

  it("state the size of an embedding that is too large", function()
    expect.raises("1099511627776 dimensions", loss.zero_one, { labels = 40, outputs = "all" })
    expect.raises("2^2000 label sets", loss.zero_one, { labels = 2000, outputs = "all" })
    expect.raises("1000000000002 dimensions", loss.f1, { labels = 1000000 })
    expect.raises("GB", loss.permutation, { items = 100000 })
    local wide = loss.zero_one { labels = 24, outputs = "all" }
    expect.raises("100000 rows and 16777216 dimensions would take", wide.embed, wide, pacile.matrix.zeros(100000, 24))
  end)

  it("name the row, the column and what is wrong with an answer", function()
    local function refuses(fragment, some_loss, y)
      local learner = pacile.learner.ridge { loss = some_loss, lambda = 1 }
      expect.raises(fragment, learner.fit, learner, { x = pacile.matrix.zeros(#y, 1), y = y })
      expect.raises(fragment, some_loss.embed, some_loss, y)
    end
    refuses("row 2, column 1 of y is 0.5, but a label must be 0 or 1", loss.f1 { labels = 1 }, { { 1 }, { 0.5 } })
    refuses("is -1, but a label", loss.hamming { labels = 2 }, { { 1, -1 }, { 1, 0 } })
    refuses("must have 3 columns for this loss, not 2", loss.hamming { labels = 3 }, { { 1, 0 } })
    refuses("is 0, but a class must be", loss.multiclass { classes = 3 }, { { 0 } })
    refuses("is 1.5, but a level must be", loss.ordinal { levels = 3 }, { { 1.5 } })
    refuses("column 2 of y is 1, but a label implies its parent", loss.hierarchy { parents = { 0, 1 } }, { { 0, 1 } })
    refuses("a relevance must be", loss.ndcg { items = 2 }, { { 1, -2 } })
    refuses("already has that position", loss.permutation { items = 2 }, { { 2, 2 } })
    refuses("a position must be", loss.permutation { items = 2 }, { { 0, 1 } })
    local top = loss.top_k { labels = 2, k = 1 }
    expect.raises("exactly k labels", top.value, top, { 1, 1 }, { 1, 0 })
    expect.raises("one output and one answer", top.value, top, { { 1, 0 }, { 1, 0 } }, { { 1, 0 }, { 1, 0 } })
    expect.raises("at most 1e200", top.decode, top, { 0, 1e300, 0 })
  end)

  it("name the setting that is wrong", function()
    expect.raises('did you mean "labels"', loss.hamming, { lables = 2 })
    expect.raises("weights has 1 entries for 2 labels", loss.hamming, { labels = 2, weights = { 1 } })
    expect.raises("must be above 0", loss.hamming, { labels = 2, weights = { 0, 0 } })
    expect.raises("false_negative must be", loss.hamming, { labels = 2, false_negative = 0 })
    expect.raises("k must be a whole number from 1 to 2", loss.top_k, { labels = 2, k = 3 })
    expect.raises("is its own ancestor", loss.hierarchy, { parents = { 0, 3, 4, 3 } })
    expect.raises("parents[2] is 9", loss.hierarchy, { parents = { 0, 9 } })
    expect.raises("costs must be 3 by 3", loss.multiclass, { classes = 3, costs = { { 0, 1 }, { 1, 0 } } })
    expect.raises("all equal", loss.multiclass, { classes = 2, costs = { { 1, 1 }, { 1, 1 } } })
    expect.raises("a label must be 0 or 1", loss.zero_one, { labels = 1, outputs = { { 2 } } })
  end)
end)

describe("the default loss", function()
  local function default_for(given)
    return pacile.learner.ridge { lambda = 1 }:fit(pacile.data.new(given)).loss
  end

  it("takes its size from the data", function()
    local x = { { 1 }, { 2 } }
    assert.equal("Hamming loss (dimension 7)", tostring(default_for { x = x, y = { { 1, 0, 0 }, { 1, 1, 0 } } }))
    local classes = { x = x, y = { 1, 2 }, class_names = { "a", "b", "c" } }
    assert.equal("error rate (dimension 3)", tostring(default_for(classes)))
  end)

  it("does not exist for Lua values", function()
    expect.raises("pacile.loss.custom", default_for, { x = { { 1 } }, y = { "a" } })
  end)
end)
