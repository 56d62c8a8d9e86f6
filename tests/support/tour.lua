-- A walk through the library on tiny data, with no use of io, os or debug. Each stop returns text that depends on
-- all its work, so that a run under other conditions can be compared byte for byte.
local core = require "pacile.core"
local json = require "pacile.support.json"
local loss_cases = require "tests.support.loss_cases"
local pacile = require "pacile"

local learner, features, matrix = pacile.learner, pacile.features, pacile.matrix

local function text_of(...)
  local parts = {}
  for index, value in ipairs { ... } do
    local plain = type(value) ~= "userdata" and (type(value) ~= "table" or getmetatable(value) == nil)
    parts[index] = plain and json.encode(value) or value.to_table and json.encode(value:to_table()) or tostring(value)
  end
  return table.concat(parts, "\n")
end

local function labelled(rows, columns, seed)
  local rng = pacile.rng(seed or 3)
  local x, y = rng:normal(rows, columns), {}
  for row = 1, rows do
    y[row] = { x:get(row, 1) > 0 and 1 or 0, x:get(row, 2) + rng:normal() > 0 and 1 or 0 }
  end
  return pacile.data.new { x = x, y = y }
end

local tour = { labelled = labelled, stops = {} }

tour.CSV = 'size,city,price,a,b\n1.5,Oslo,"1,200.5",1,0\n,Rome,2e-3,0,1\n0.12345678901234567890123,Oslo,3,1,1\n'
  .. "-2.25,,4.5,0,0\n"
tour.ARFF = "@relation r\n@attribute x real\n@attribute c {u,v}\n@attribute a {0,1}\n@attribute b {0,1}\n@data\n"
  .. "1.5e300,u,1,0\n{0 -0.25,1 v,2 1,3 1}\n?,v,0,0\n"
tour.XML = '<labels><label name="a"><label name="b"/></label></labels>'
tour.LIBSVM = "0,1 1:0.5 3:2.5\n1 2:1e-2\n0 3:-1.75\n"

local function stop(name, visit)
  table.insert(tour.stops, { name = name, visit = visit })
end

stop("matrices", function()
  local a, sparse = matrix.new { { 2.5, 1 }, { 1, 3 } }, matrix.sparse({ { [2] = 1.5 }, { 4, -1 } }, 2)
  local parts = { tostring(a), tostring(matrix.unpack(a:pack(), 1, 4)), text_of(pacile.rng(1):uniform(1, 2)) }
  for _, x in ipairs { a, sparse } do
    parts[#parts + 1] = text_of(x * a + 1, -x / 3 - a, a * x, x:solve(matrix.identity(2)), x:transpose(), x:dot(a),
      x:sum(), x:mean(), x:norm(), x:min(), x:max(), x:count_nonzero(), x:row(1), x:column(2), x:row_sums(),
      x:row_norms(), x:column_sums(), x:column_means(), x:select_rows { 2, 2 }, x:select_columns { 2 }, x:to_sparse(),
      matrix.stack { x, a }, matrix.join { x, a }, a:copy():add_scaled(x, 2):scale(0.5):set(1, 1, 7), x == a:copy())
  end
  return table.concat(parts)
end)

stop("reading", function()
  local parts = {}
  for index, data in ipairs {
    assert(pacile.data.parse(tour.CSV, { labels = -2 })),
    assert(pacile.data.parse("\255\254" .. ("a;y\r\n1,5;p\r\n2,25;q\r\n"):gsub(".", "%0\0"), { target = "y" })),
    assert(pacile.data.parse("Caf\201,tags\n1.5,\228|Z\n2,b\160\n", { tags = "tags", encoding = "CP1252" })),
    assert(pacile.data.parse(tour.ARFF, { xml = tour.XML })),
    assert(pacile.data.parse(tour.LIBSVM, { format = "libsvm" })),
  } do
    local doubled = pacile.data.concat { data, data:select { 1 } }
    parts[index] = text_of(data, core.codec.to_base64(doubled.x:pack()), data.y, data.feature_names,
      data.warnings)
  end
  return table.concat(parts) .. select(2, pacile.data.parse("a,b\n1.5,2\n1.5,2,3.5\n", { labels = 1 }))
end)

stop("losses", function()
  local parts = {}
  for index, case in ipairs(loss_cases) do
    local data = { x = pacile.rng(index):normal(#case.answers, 2), y = case.answers }
    local model = learner.ridge({ loss = case.loss, lambda = 0.5 }):fit(data)
    local text, loss, z = model:encode(), model.loss, model:predict_one { 0.5, -1 }
    parts[index] = text_of(text, assert(pacile.decode(text, { loss = loss })):risk(data), loss,
      loss:value(z, case.answers[1]), loss:embed { case.answers[1] }, loss:decode(model:scores { { 1, 2 } }),
      loss:embed_output { z })
  end
  return table.concat(parts)
end)

stop("learners", function()
  local data, parts = labelled(12, 3), {}
  local steps = { features.standardize {}, features.bias {}, features.normalize {} }
  local sparse = { x = data.x:copy():set(2, 1, pacile.data.missing):set(3, 2, 0):to_sparse(), y = data.y }
  for index, each in ipairs {
    learner.ridge { features = { features.nystrom { landmarks = 4, kernel = pacile.kernel.polynomial {} } } },
    learner.ridge { lambda = { 0.1, 1.5 } },
    learner.kernel_ridge { kernel = pacile.kernel.rbf { gamma = 0.5 } },
    learner.kernel_ridge { kernel = pacile.kernel.linear {}, lambda = 0.5 },
    learner.kde { features = steps },
    learner.relaxed { features = steps, kappa = 1, steps = 3, schedule = pacile.schedule.cosine { rate = 0.1 } },
    learner.relaxed { solver = "reweighted", steps = 2 },
    learner.score_function { steps = 2, samples = 2, schedule = pacile.schedule.constant { rate = 0.01 } },
    learner.stochastic_search { steps = 2, samples = 2, baseline_samples = 2 },
  } do
    local model = each:fit(index % 2 == 0 and sparse or data)
    parts[index] = text_of(model:encode(), model, model:predict(data), model:label_scores(sparse.x),
      model:transform(data.x), model:surrogate_risk(data), model:with({ weights = model.weights * 2 }):risk(data),
      model.posterior and text_of(model:gibbs_risk(data), model:sample(data.x, { seed = 2 })[1]) or "")
  end
  return table.concat(parts)
end)

stop("certificates", function()
  local data, parts = labelled(24, 2), {}
  for index, options in ipairs {
    { delta = 0.025, per_label = true },
    { method = "pac_bayes", kernel = "linear" },
    { method = "pac_bayes", kernel = "linear", loss = pacile.loss.zero_one { labels = 2 } },
  } do
    local model, certificate = pacile.certify(data, options)
    parts[index] = text_of(certificate, certificate:to_json(), assert(pacile.decode(model:encode())):encode(),
      (model:certify(labelled(9, 2, 4))))
  end
  return table.concat(parts) .. tostring(pacile.certify_losses({ 0.25, 0, 1 }, { delta = 0.1 }))
end)

stop("accumulators", function()
  local data = assert(pacile.data.parse(tour.CSV, { labels = -2 }))
  local sums = pacile.accumulator.new():add(data)
  sums:merge(assert(pacile.accumulator.decode(sums:encode())))
  return sums:fit({ lambda = 0.5, standardize = true }):encode()
end)

stop("theory", function()
  local data, rng = labelled(6, 2), pacile.rng(1)
  local q = pacile.gaussian { mean = { { 0.5, 1 } }, covariance = { { 2, 0.5 }, { 0.5, 1 } } }
  local p, prior = pacile.gaussian { mean = { { 0, 0 } }, std = 1.5 }, pacile.prior { m = 100, kappa = 1.5 }
  local bound, problem = pacile.bound.kl { delta = 0.05 }, { x = data.x, targets = data.y, std = 0.5, lambda = 0.1 }
  local objective, start = pacile.estimator.exact(problem), matrix.zeros(2, 2)
  local ridge = pacile.estimator.kernel_ridge { x = data.x, targets = data.y, kernel = pacile.kernel.rbf {} }
  problem.samples, problem.rng = 2, rng
  return text_of(tostring(p), q:kl(p), q:log_density(q:sample(rng)), q:score(p.mean), prior, prior:std("wide"),
    tostring(bound), bound { risk = 0.1, kl = 2.5, m = 100 }, bound:terms { risk = 0, kl = 0, m = 9 },
    pacile.bound.betting_mixture { delta = 0.1, stakes = { 0.5 } } { log_risks = { 0.1 }, m = 50 },
    tostring(objective), (pacile.optimize.lbfgs(objective, start, { steps = 3 })), ridge:scores(data.x), ridge.weights,
    (pacile.optimize.descend(objective, start, { steps = 2, schedule = pacile.schedule.polynomial { offset = 9 } })),
    pacile.estimator.control_variate(problem):sample_losses(start), select(2, pcall(pacile.prior, { m = 2.5 })))
end)

stop("evaluation", function()
  local data = labelled(12, 2)
  local train, test = pacile.split.stratified(data, { test_share = 0.5 })
  local best, search = pacile.grid_search(learner.ridge, train, { grid = { lambda = { 0.5, 2 } }, folds = 2 })
  local z, scores = best:predict(test), best:label_scores(test)
  local records = pacile.experiment.run(function(point)
    return { half = point.rate / 2 }
  end, { grid = { rate = { 0.5, 1.5 } } })
  return text_of(search.best.mean, pacile.metrics.summary(z, test.y, { scores = scores }),
    pacile.metrics.per_label(z, test.y), pacile.cross_validate(learner.kde {}, data, { folds = 2 }).mean,
    pacile.experiment.summarize(records, { value = "half", by = { "rate" } }))
end)

function tour.run()
  local parts = {}
  for index, each in ipairs(tour.stops) do
    parts[index] = each.visit()
  end
  return table.concat(parts, "\n")
end

return tour
