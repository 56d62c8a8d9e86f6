-- Usage: certificates.lua SEEDS [SET...]
-- Prints the mean certificate of each method on the public sets, and the time of a default run.
local generate = require "tests.support.generate"
local measure = require "tests.bench.measure"
local pacile = require "pacile"
local public_sets = require "tests.support.public_sets"

local SEEDS, DELTA = math.tointeger(arg[1]), 0.05
local NAMES = arg[2] and { table.unpack(arg, 2) } or { "emotions", "scene", "yeast", "medical", "enron", "tmc2007-500" }
-- A large set is slow, and varies little with the seed.
local LARGE, SEEDS_IF_LARGE = 10000, 2
local ALPHAS = { 0.1, 0.2, 0.3, 0.4, 0.5 }

-- Theorem 6 on Algorithm 1's posterior, made valid: a tenth of the rows scale the columns, rows of norm 1 and a
-- bias give κ, and the choice of α pays its share of δ.
local function papers_certificate(data, seed)
  local order, tenth = pacile.rng(seed):permutation(data:size()), data:size() // 10
  local shuffled = data:select(order)
  local scale = pacile.features.standardize {}:fit(shuffled:select(generate.range(1, tenth)).x)
  local rest = shuffled:select(generate.range(tenth + 1, data:size()))
  rest = { x = data.x:is_sparse() and rest.x or scale(rest.x), y = rest.y }
  local m, best = rest.x:shape(), 1
  for _, alpha in ipairs(ALPHAS) do
    local features = { pacile.features.normalize {}, pacile.features.bias {} }
    local settings = { alpha = alpha, kappa = math.sqrt(2), posterior = "prior", features = features, tolerance = 1e-4 }
    local model = pacile.learner.relaxed(settings):fit(rest)
    local evidence = { risk = model:gibbs_risk(rest), kl = model.report.evidence.kl, m = m }
    best = math.min(best, pacile.bound.classification { delta = DELTA / #ALPHAS }(evidence))
  end
  return best
end

local function bound_with(options)
  return function(data, seed)
    options.seed = seed
    return { pacile.certify(data, options).certificate.bound }
  end
end

local METHODS = {
  {
    "Best constant prediction",
    "**Defaults**",
    "Its measured loss",
    "The same model and rows, `chernoff`",
    "Seconds for a default run",
    run = function(data, seed)
      local start = measure.seconds()
      local certificate = pacile.certify(data, { seed = seed }).certificate
      local seconds, risk = measure.seconds() - start, certificate.empirical_risk
      local chernoff = pacile.bound.chernoff { delta = DELTA } { risk = risk, m = certificate.m }
      return { certificate.baseline, certificate.bound, risk, chernoff, seconds }
    end,
  },
  { '`kernel = "linear"`', run = bound_with { kernel = "linear" } },
  { "`pac_bayes`", run = bound_with { method = "pac_bayes" } },
  {
    "`pac_bayes`, `prior_share = 0.1`",
    "What moving from its prior gained",
    run = function(data, seed)
      local model, certificate = pacile.certify(data, { prior_share = 0.1, seed = seed })
      return { certificate.bound, model.report.history[1] - certificate.bound }
    end,
  },
  { "`pac_bayes`, `prior_share = 0`", run = bound_with { prior_share = 0 } },
  {
    "The paper's: Algorithm 1 and Theorem 6",
    run = function(data, seed)
      return { papers_certificate(data, seed) }
    end,
  },
}

local function over_seeds(run, data)
  local results = {}
  for seed = 1, data:size() > LARGE and math.min(SEEDS, SEEDS_IF_LARGE) or SEEDS do
    results[seed] = run(data, seed)
  end
  return pacile.matrix.new(results)
end

io.stdout:setvbuf("line")
print("| | " .. table.concat(NAMES, " | ") .. " |\n|" .. ("---|"):rep(#NAMES + 1))
for _, method in ipairs(METHODS) do
  local results = {}
  for index, name in ipairs(NAMES) do
    results[index] = over_seeds(method.run, public_sets.read(name))
  end
  for line, title in ipairs(method) do
    local cells = {}
    for index, result in ipairs(results) do
      local figures = result:select_columns { line }
      cells[index] = title:find("Seconds") and ("%.2f (at most %.2f)"):format(figures:mean(), figures:max())
        or ("%.4f"):format(figures:mean())
    end
    print(("| %s | %s |"):format(title, table.concat(cells, " | ")))
  end
end

local digits = pacile.data.read(public_sets.path("digits.csv"), { target = "digit" })
if digits then
  print(("\ndigits, multiclass, defaults: %.4f"):format(over_seeds(bound_with {}, digits):mean()))
end
