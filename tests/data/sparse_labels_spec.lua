-- Hundreds of tags make y sparse. That must change nothing but the memory.
local pacile = require "pacile"

local TAGS, ROWS = 260, 300

local rng, lines = pacile.rng(1), { "a,b,tags" }
for row = 1, ROWS do
  local a, b = rng:normal(), rng:normal()
  lines[row + 1] = ("%.3f,%.3f,t%d;%s"):format(a, b, row % (TAGS - 2), a > 0 and "high" or "low")
end
local text = table.concat(lines, "\n")
local sparse = assert(pacile.data.parse(text, { tags = "tags" }))
local dense = assert(pacile.data.parse(text, { tags = "tags" }))
dense.y = dense.y:to_dense()

local function assert_alike(result_of)
  assert.same(result_of(dense), result_of(sparse))
end

describe("label sets with many tags", function()
  local model = pacile.learner.ridge { lambda = 0.01 }:fit(sparse)

  it("are sparse when read, selected or given so", function()
    assert.is_true(sparse.y:is_sparse() and sparse:select({ 3, 1 }).y:is_sparse())
    assert.is_true(pacile.data.new({ x = sparse.x, y = sparse.y }).y:is_sparse())
    assert.is_false(pacile.data.new({ x = sparse.x, y = sparse.y * 0.5 }).y:is_sparse())
  end)

  it("give the same certificates", function()
    local hamming = pacile.loss.hamming { labels = TAGS }
    for _, options in ipairs {
      { per_label = true },
      { loss = pacile.loss.f1 { labels = TAGS } },
      { loss = pacile.loss.top_k { labels = TAGS, k = 2 } },
      { loss = hamming, method = "pac_bayes" },
      { goal = { recall = 0.4 } },
      { stream = true, sample_rows = 50 },
    } do
      options.kernel = "linear"
      assert_alike(function(data)
        return assert(pacile.certify(data, options)).certificate:to_json()
      end)
    end
  end)

  it("give the same models and metrics", function()
    for _, learner in ipairs { pacile.learner.logistic { lambda = 0.01 }, pacile.learner.forest { trees = 4 } } do
      assert_alike(function(data)
        return learner:fit(data):encode()
      end)
    end
    assert_alike(function(data)
      local z, scores = model:predict(data), model:label_scores(data)
      return { model:risk(data), pacile.metrics.summary(data.y:is_sparse() and z:to_sparse() or z, data.y,
        { scores = scores }), pacile.metrics.per_label(z, data.y, { scores = scores }) }
    end)
  end)

  it("are matched by name with a model's", function()
    local other = assert(pacile.data.parse(text .. "\n1,1,new;high", { tags = "tags" }))
    local like = assert(pacile.data.parse(text .. "\n1,1,new;high", { like = model }))
    assert.near(model:risk(like), model:risk(other), 1e-15)
    assert.near(pacile.learner.ridge {}:fit(other):risk(like), pacile.learner.ridge {}:fit(other):risk(other), 1e-15)
  end)

  it("are predicted as sparse rows, once there are many", function()
    local rows = {}
    for row = 1, 4 * ROWS do
      rows[row] = 1 + (row - 1) % ROWS
    end
    local outputs = model:predict(sparse:select(rows))
    assert.is_true(outputs:is_sparse())
    assert.equal(0, (outputs - model:predict(sparse):select_rows(rows)):norm())
  end)
end)
