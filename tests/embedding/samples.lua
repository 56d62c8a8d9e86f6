-- Finds every function that a script can reach, and records calls to each that are known to work: a hostile
-- argument gets furthest when the others are right.
local core = require "pacile.core"
local pacile = require "pacile"
local reference = require "tests.support.reference"
local tour = require "tests.support.tour"

local SAMPLES_EACH = 3

local samples = {}

-- Plain tables and matrices are copied, so that a call can't spoil its sample.
function samples.copy(value, depth)
  if core.matrix.is_matrix(value) then
    return value:copy()
  elseif type(value) ~= "table" or getmetatable(value) ~= nil or depth == 0 then
    return value
  end
  local copy = {}
  for key, item in next, value do
    copy[key] = samples.copy(item, (depth or 5) - 1)
  end
  return copy
end

function samples.sorted_keys(map)
  local keys = {}
  for key in next, map do
    keys[#keys + 1] = (type(key) == "string" or type(key) == "number") and key or nil
  end
  table.sort(keys, function(a, b)
    return tostring(a) < tostring(b)
  end)
  return keys
end

local function arguments_at(level, callee)
  local arguments = { n = callee.what == "C" and callee.ntransfer or callee.nparams }
  for index = 1, arguments.n do
    arguments[index] = select(2, debug.getlocal(level + 1, index))
  end
  return arguments
end

local function signature(arguments)
  local kinds = {}
  for index = 1, arguments.n do
    local value = arguments[index]
    kinds[index] = core.matrix.is_matrix(value) and tostring(value:is_sparse())
      or type(value) == "string" and value:match("^[%l_]+$") or type(value)
  end
  return table.concat(kinds, " ")
end

local open_file = io.tmpfile()

-- What the tour leaves out, and loops long enough to poll.
local function visit_the_rest()
  local tall = tour.labelled(2100, 2)
  core.runtime.run_vector_path(1, { { 1, 2 } }, { { 1 }, { 2 } })
  core.suggest("a", { "b", "c" })
  core.linear.gram(tall.x:select_rows({ 1, 2 }):to_sparse())
  pacile.learner.relaxed({ steps = 1 }):fit { x = tall.x:to_sparse(), y = tall.y }
  local wide = core.loss.functions("ordinal", 40000)
  wide.coordinates { { 2 }, { 1 }, { 2 } }
  pacile.learner.ridge({ lambda = { 1 } }):fit { x = { { 1 }, { 2 }, { 4 } }, y = { { 0 }, { 1 }, { 1 } },
    groups = { 1, 1, 2 } }
  core.matrix.order { { 2 }, { 1 } }
  core.linear.tridiagonalize(pacile.rng(1):normal(165, 165))
  require("tests.embedding.program_samples")()
  require("tests.embedding.reader_samples")(open_file)
  core.file.status(open_file, "")
  core.file.read_link(open_file, "")
  core.file.temporary(open_file, "/absent")
  core.file.read_some(open_file, 1)
  core.file.write_cells(open_file, { { 1 } })
  core.file.read_cells(open_file, 1, 1)
  core.file.copy_permissions(open_file, open_file)
  core.file.sync(open_file)
  pacile.set_threads(1)

  local data = tour.labelled(6, 2)
  local of_others = { spans = true, confusion = true, per_class = true }
  pacile.metrics.confusion({ 1, 2 }, { 2, 2 }, { classes = 2 })
  pacile.metrics.per_class({ 1, 2 }, { 2, 2 }, { names = { "a", "b" } })
  for name, metric in pairs(pacile.metrics) do
    local _ = of_others[name] or pcall(metric, data.y, data.y, { k = 1 }) or metric(data.y, data.y)
  end
  require("tests.embedding.chain_samples")()
  require("tests.embedding.structure_samples")()
  require("tests.embedding.text_samples")()
  require("tests.embedding.tree_samples")()
  for name, split in pairs(pacile.split) do
    split(data, { groups = name:find("grouped") and { 1, 2, 3, 4, 5, 5 } or nil })
  end
  for _, case in ipairs(reference.bounds) do
    pacile.bound[case.name](case.settings)(case.evidence)
  end
  pacile.estimator.loss_trick { alphas = { { 1, 2 } }, loss = math.max, answers = { 1, 2 }, candidates = { 1, 3 } }
  pacile.loss.custom { loss = math.min, candidates = { 0, 1 } }
  pacile.loss.define { name = "a", dimension = 1, c_delta = 1, embed = table.pack, decode = next, value = math.min }
  pacile.kernel.rbf({ gamma = 1 }):matrix(data.x, data.x)
  pacile.features.standardize({}):fit(data.x)
  pacile.kernel.custom { between = math.max }
  pacile.features.custom({ apply = data.x.copy }):fit(data.x)
  pacile.certify({ x = data.x, y = data.x }, { kernel = "linear" }):importance { x = data.x, y = data.x }
  pacile.certify(data, { kernel = "linear" }):probabilities(data.x)
  core.loss.functions("f1", 2, { { 1 } }).decode { { 1, 0, 0.5, 0.5 } }
  pacile.certify_losses({ 0, 1 }):to_json()
end

local function record()
  local calls, order, seen = {}, {}, {}
  debug.sethook(function()
    local callee = debug.getinfo(2, "fSurn")
    local called = callee.func
    if not calls[called] then
      calls[called], seen[called] = {}, {}
      order[#order + 1] = { name = callee.name or "?", call = called, is_c = callee.what == "C" }
    end
    if #calls[called] < (callee.name == "functions" and 20 or SAMPLES_EACH) then
      local arguments = arguments_at(2, callee)
      if not seen[called][signature(arguments)] then
        seen[called][signature(arguments)] = true
        table.insert(calls[called], samples.copy(arguments))
      end
    end
  end, "c")
  visit_the_rest()
  tour.run()
  debug.sethook()
  return calls, order
end

-- Lists { name, call, is_c, samples } for each function, and one object of each type.
function samples.collect()
  local calls, order = record()
  local functions, objects, visited = {}, {}, {}
  local function walk(value, name)
    if visited[value] or type(value) ~= "table" and type(value) ~= "function" then
      return
    end
    visited[value] = true
    if type(value) == "function" then
      local is_c = debug.getinfo(value, "S").what == "C"
      functions[#functions + 1] = { name = name, call = value, is_c = is_c, samples = calls[value] or {} }
      return
    end
    for _, key in ipairs(samples.sorted_keys(value)) do
      walk(value[key], name .. "." .. key)
    end
  end
  local function walk_type(object)
    local metatable = (type(object) == "userdata" or type(object) == "table") and getmetatable(object)
    if not metatable or visited[metatable] or not tostring(metatable.__name):find("^pacile") then
      return
    end
    objects[#objects + 1] = object
    walk(metatable, metatable.__name)
    -- An __index function keeps the methods in an upvalue.
    for index = 1, type(metatable.__index) == "function" and debug.getinfo(metatable.__index, "u").nups or 0 do
      local name, methods = debug.getupvalue(metatable.__index, index)
      walk((name == "" or name == "methods") and methods, metatable.__name)
    end
  end
  walk(pacile, "pacile")
  walk(core, "core")
  for _, callee in ipairs(order) do
    for _, sample in ipairs(calls[callee.call]) do
      walk_type(sample[1])
    end
  end
  -- Closures from C, such as a loss's functions, hold a userdata.
  for _, callee in ipairs(order) do
    if callee.is_c and type((select(2, debug.getupvalue(callee.call, 1)))) == "userdata" then
      walk(callee.call, "the closure " .. callee.name)
    end
  end
  return functions, objects
end

return samples
