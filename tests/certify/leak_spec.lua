-- Nothing about the held rows may reach the hold-out model, or a PAC-Bayes prior.
local digest = require "pacile.data.digest"
local generate = require "tests.support.generate"
local json = require "tests.support.json"
local pacile = require "pacile"

local ROWS = 120

local function is_held(row)
  local fold = select(3, pacile.split.held_out({ x = pacile.matrix.zeros(ROWS, 1) }, { test_share = 0.5 }))
  for _, held in ipairs(fold.test) do
    if held == row then
      return true
    end
  end
end

-- The split depends on the rows, so these specs fix it.
local function fix_the_split()
  local own = digest.rng
  setup(function()
    digest.rng = function(_, seed)
      return pacile.rng(seed)
    end
  end)
  teardown(function()
    digest.rng = own
  end)
end

-- The saved model, less its certificate and the digest by which it recognises the whole data set.
local function bytes_of(model)
  local content = json.decode(model:encode()).content
  content.certificate, content.fingerprint.totals[2] = nil, nil
  return json.encode(content)
end

describe("changing the held rows", function()
  fix_the_split()
  local data, other = generate.labelled(ROWS, 5, 4), generate.labelled(ROWS, 5, 4, 2)
  local x, y = data.x:to_table(), data.y:to_table()
  local changed_x, changed_y = data.x:to_table(), data.y:to_table()
  setup(function()
    for row = 1, ROWS do
      x[row][5], changed_x[row][5] = 3, 3
      if is_held(row) then
        changed_x[row], changed_y[row] = (other.x * 1000):row(row), other.y:row(row)
        changed_x[row][row % 5 + 1] = pacile.data.missing
      end
    end
  end)

  for name, options in pairs {
    defaults = {},
    linear = { kernel = "linear" },
    ["sets seen"] = { loss = pacile.loss.zero_one { labels = 4, outputs = "seen" } },
    f1 = { loss = pacile.loss.f1 { labels = 4 } },
    ["own learner"] = { learner = pacile.learner.ridge { features = { pacile.features.standardize {} } } },
  } do
    it("leaves the model unchanged, bit for bit: " .. name, function()
      local model, certificate = pacile.certify({ x = x, y = y }, options)
      local again, changed = pacile.certify({ x = changed_x, y = changed_y }, options)
      assert.equal(bytes_of(model), bytes_of(again))
      assert.same(certificate.inequality.settings, changed.inequality.settings)
      assert.not_equal(certificate.bound, changed.bound)
    end)
  end

  it("leaves a PAC-Bayes model's features unchanged, with or without a prior", function()
    for _, share in ipairs { 0.5, 0 } do
      local model = pacile.certify({ x = x, y = y }, { prior_share = share })
      local again = pacile.certify({ x = changed_x, y = changed_y }, { prior_share = share })
      assert.equal(model:transform(changed_x):pack(), again:transform(changed_x):pack())
    end
  end)
end)

describe("changing the held rows of a CSV", function()
  fix_the_split()
  local data = generate.labelled(ROWS, 2, 2)
  local COLOURS = { "green", "red", "white" }

  -- With `changed`, the held rows bring many new colours, and turn an identifier into a category.
  local function table_of(changed)
    local lines = { "size,colour,ticket,weight,a,b" }
    for row = 1, ROWS do
      local size, weight = table.unpack(data.x:row(row))
      local colour, ticket, a, b = COLOURS[size > 0.5 and 1 or row % 2 + 2], "T" .. row, table.unpack(data.y:row(row))
      if changed and is_held(row) then
        size, colour, ticket, a = size * 50, (row % 2 == 0 and "amber" or "yellow") .. row // 4, "none", 1 - a
      end
      lines[row + 1] = ("%s,%s,%s,%.6f,%d,%d"):format(row % 9 == 0 and "NA" or size, colour, ticket, weight, a, b)
    end
    return table.concat(lines, "\n")
  end

  local function scores_after(changed, options)
    local model = pacile.certify(assert(pacile.data.parse(table_of(changed), { labels = -2 })), options)
    local probes = pacile.data.parse(table_of(false) .. "\n1,amber3,none,2,0,0", { like = model })
    return model:scores(assert(probes)):pack()
  end

  it("leaves the predictions unchanged, new categories and all", function()
    assert.equal(scores_after(false), scores_after(true))
    local own = { learner = pacile.learner.kernel_ridge { features = { pacile.features.standardize {} } } }
    assert.equal(scores_after(false, own), scores_after(true, own))
  end)

  it("can't reach the features at prior_share = 0, where inferred categories are left out", function()
    local model, certificate =
      pacile.certify(assert(pacile.data.parse(table_of(true), { labels = -2 })), { prior_share = 0 })
    assert.equal(3, select(2, model.weights:shape()))
    assert.truthy(tostring(certificate):find("columns of text are left out"))
  end)
end)
