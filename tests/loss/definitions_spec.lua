-- Each loss's conventions, settings and errors.
local catalog = require "pacile.loss.catalog"
local check = require "pacile.support.check"
local core = require "pacile.core"
local expect = require "tests.support.expect"
local pacile = require "pacile"
local protocol = require "pacile.loss.protocol"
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

  it("keep a weighted loss within its range, and take equal weights as plain", function()
    local rng = pacile.rng(1)
    for _ = 1, 50 do
      local weighted = loss.hamming { labels = 7, weights = (rng:uniform(1, 7) * 1e308):row(1) }
      assert.equal(1, weighted.range[2])
      assert.equal(1, weighted:value({ 1, 1, 1, 0, 0, 0, 1 }, { 0, 0, 0, 1, 1, 1, 0 }))
    end
    assert.is_true(protocol.of(loss.hamming { labels = 2, weights = { 0.3, 0.3 } }).counts_errors)
    assert.is_false(protocol.of(loss.hamming { labels = 2, false_positive = 2, false_negative = 2 }).counts_errors)
  end)

  it("keep the order of label scores outside [0, 1]", function()
    local scores = protocol.of(loss.top_k { labels = 6, k = 1 }).label_scores { { 1, -3, -0.1, 0, 0.4, 1.1, 9 } }
    assert.equal(0.4, scores:get(1, 4))
    for label = 2, 6 do
      assert.is_true(scores:get(1, label - 1) < scores:get(1, label))
    end
  end)

  it("regress on few coordinates", function()
    local y = pacile.matrix.zeros(3, 40):set(1, 5, 1):set(2, 5, 1):set(2, 9, 1)
    assert.is_true(rawequal(y, (protocol.of(loss.hamming { labels = 40 }).coordinates(y))))
    assert.same({ 3, 5 }, { protocol.of(loss.f1 { labels = 40 }).coordinates(y):shape() })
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

  it("name the row, the column and the rule that an answer breaks", function()
    local function refuses(fragment, some_loss, y)
      expect.raises(fragment, protocol.of(some_loss).check, pacile.matrix.new(y))
      expect.raises(fragment, protocol.of(some_loss).coordinates, pacile.matrix.new(y))
      expect.raises(fragment, some_loss.embed, some_loss, y)
    end
    refuses("row 2, column 1 of y is 0.5, but a label must be 0 or 1", loss.f1 { labels = 1 }, { { 1 }, { 0.5 } })
    refuses("is -1, but a label", loss.hamming { labels = 2 }, { { 1, -1 } })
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

describe("the catalog", function()
  local sets = pacile.data.new { x = { { 1 }, { 2 } }, y = { { 1, 0, 0 }, { 1, 1, 0 } }, parents = { 0, 1, 1 } }
  local classes = pacile.data.new { x = { { 1 }, { 2 } }, y = { 1, 2 }, class_names = { "a", "b", "c" } }

  it("sizes a loss from the data", function()
    assert.equal("Hamming loss (dimension 7)", tostring(catalog.default(sets)))
    assert.equal("error rate (dimension 3)", tostring(catalog.default(classes)))
    assert.equal(7, catalog.for_data("hierarchy", nil, sets).dimension)
    assert.equal(4, catalog.for_data("top_k", { k = 2 }, sets).dimension)
    assert.equal(5, catalog.for_data("ordinal", { levels = 5 }, classes).dimension)
  end)

  it("says what it lacks", function()
    expect.raises('did you mean "hamming"', catalog.for_data, "haming", {}, sets)
    expect.raises("needs the setting parents", catalog.for_data, "hierarchy", {}, classes)
    expect.raises("pacile.loss.custom", catalog.default, pacile.data.new { x = { { 1 } }, y = { "a" } })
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
        for _, name in ipairs(made and check.sorted_keys(functions) or {}) do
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
