-- Finds the public interface: every name under `pacile`, the settings that each function takes, the members of the
-- objects that they make, and the command's flags. One line for each, in order.
local check = require "pacile.support.check"
local generate = require "tests.support.generate"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local lines = {}

local function list(title, names)
  table.sort(names)
  lines[#lines + 1] = title .. (#names > 0 and ": " .. table.concat(names, " ") or "")
end

local function matches(text, pattern)
  local found = {}
  for name in text:gmatch(pattern) do
    found[#found + 1] = name
  end
  return found
end

-- Lua's settings are caught on their way to the check. For C's, an error for an unknown one lists the known ones.
local function list_settings(title, action, ...)
  local arguments, unknown, names, check_settings = table.pack(...), { [("?"):rep(12)] = true }, nil, check.settings
  arguments[arguments.n + 1] = unknown
  function check.settings(what, given, validators)
    names = given == unknown and check.sorted_keys(validators) or names
    return check_settings(what, given, validators)
  end
  local _, message = pcall(action, table.unpack(arguments, 1, arguments.n + 1))
  check.settings = check_settings
  list(title, names or matches(type(message) == "string" and message:match("the choices are (.*)") or "", "[%w_]+"))
end

local data = generate.labelled(40, 3, 2)
local model, certificate = pacile.certify(data, { prior_share = 0.5, per_label = true })
local objective = pacile.estimator.relaxed { x = data.x, targets = data.y, std = 1, lambda = 1 }
local learner = pacile.learner.ridge {}

-- What comes before the settings, where anything does.
local LEADING = {
  ["^pacile.certify$"] = { data },
  ["^pacile.certify_losses"] = { { 0 } },
  ["^pacile.split"] = { data },
  ["^pacile.cross_validate"] = { learner, data },
  ["^pacile.grid_search"] = { pacile.learner.ridge, data },
  ["^pacile.optimize"] = { objective, pacile.matrix.zeros(2, 3) },
  ["^pacile.metrics"] = { data.y, data.y },
  ["^pacile.plot"] = { "unused.png", {} },
  ["load$"] = { "text" },
  ["decode$"] = { "text" },
  ["^pacile.data.[rpb]"] = { "text" },
}

local function walk(path, value)
  if type(value) == "table" then
    for key, item in pairs(value) do
      walk(path .. "." .. key, item)
    end
    return
  end
  local leading = {}
  for pattern, arguments in pairs(LEADING) do
    leading = path:find(pattern) and arguments or leading
  end
  list_settings(path, value, table.unpack(leading))
end
walk("pacile", pacile)

-- An object keeps its methods in its __index table, or in an upvalue of its __index function.
local function members_of(object)
  local index, names = getmetatable(object).__index, {}
  local holders = { index }
  for place = 1, type(index) == "function" and debug.getinfo(index, "u").nups or 0 do
    holders[#holders + 1] = select(2, debug.getupvalue(index, place))
  end
  for _, holder in ipairs(holders) do
    for key, value in pairs(type(holder) == "table" and holder ~= _ENV and holder or {}) do
      names[#names + 1] = type(key) == "string" and type(value) == "function" and key or nil
    end
  end
  return names
end

for name, object in pairs {
  accumulator = pacile.accumulator.new(),
  bound = pacile.bound.kl { delta = 0.1 },
  certificate = certificate,
  data = data,
  estimator = pacile.estimator.ridge { x = data.x },
  ["feature step"] = pacile.features.bias {},
  gaussian = model.posterior,
  kernel = pacile.kernel.rbf {},
  learner = learner,
  loss = model.loss,
  matrix = data.x,
  model = model,
  objective = objective,
  prior = pacile.prior { m = 10, kappa = 1 },
  rng = pacile.rng(),
} do
  list("members of " .. name, members_of(object))
end
for _, method in ipairs { "certify", "gibbs_risk", "sample", "surrogate_risk" } do
  list_settings("model:" .. method, model[method], model, data)
end
list_settings("model:with", model.with, model)

local PACILE = scratch.lua .. " bin/pacile "
for command in scratch.run(PACILE .. "--help"):match("Commands:(.*)"):gmatch("\n   (%l+)") do
  list("command " .. command, matches(scratch.run(PACILE .. command .. " --help"), "\n   (%-%-[%w-]+)"))
end

table.sort(lines)
return table.concat(lines, "\n") .. "\n"
