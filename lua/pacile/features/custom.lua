-- A step written in Lua. A file keeps what its `fit` learnt, and the user hands its `apply` back on loading.
local catch = require "pacile.support.catch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local envelope = require "pacile.support.envelope"
local hooks = require "pacile.support.hooks"
local plain_values = require "pacile.support.plain_values"
local steps = require "pacile.features.steps"

local function output_of(step, x)
  local what = ("the output of the step %s"):format(check.show(step.hook))
  local output = check.value(what, step.call(core.matrix.frozen(x), step.state), check.matrix):copy()
  local rows, width = output:shape()
  if rows ~= x:shape() or width ~= (step.outputs or width) then
    check.fail("%s is %d x %d, but must be %d x %d", what, rows, width, x:shape(), step.outputs or width)
  end
  core.matrix.check_cells(output, what)
  return output
end

-- Matrices are stored as such if they are the state, or its named fields.
local function store(step)
  local is_matrix, matrices, rest = core.matrix.is_matrix, {}, { state = step.state }
  if is_matrix(step.state) then
    rest.state = nil
  elseif type(step.state) == "table" and getmetatable(step.state) == nil then
    rest.state = {}
    for key, value in next, step.state do
      (is_matrix(value) and type(key) == "string" and matrices or rest.state)[key] = value
    end
  end
  local names, listed = check.sorted_keys(matrices), {}
  for index, name in ipairs(names) do
    listed[index] = matrices[name]
  end
  rest.names = names
  return {
    kind = step.kind,
    hook = step.hook,
    sample = step.sample,
    outputs = step.outputs,
    matrices = is_matrix(step.state) and { step.state } or listed,
    values = plain_values.write(rest) or check.fail("the step %s can't be saved: its fit must return a matrix, a "
      .. "few plain values, or a table with those as its fields", check.show(step.hook)),
  }
end

local function restore(step)
  local rest = check.value("a step's state", plain_values.read(step.values), check.table)
  local names = check.value("the names in a step's state", rest.names, check.list_of(check.string))
  step.state = names[1] and check.value("a step's state", rest.state, check.table) or step.matrices[1] or rest.state
  for index, name in ipairs(names) do
    step.state[name] = step.matrices[index]
  end
  return step
end

steps.kinds.custom = {
  validators = {
    name = check.default(check.string, "custom"),
    fit = check.callback,
    apply = check.required(check.callback),
  },
  fit = function(x, settings)
    local step = { kind = "custom", hook = settings.name, call = settings.apply, sample = x:column_means() }
    step.state = settings.fit and settings.fit(core.matrix.frozen(x))
    step.outputs = select(2, output_of(step, x:select_rows { 1 }):shape())
    return step
  end,
  saved = check.merge(hooks.saved, {
    sample = check.required(envelope.dense),
    outputs = check.required(check.whole(0)),
    matrices = check.required(check.list_of(envelope.matrix)),
    values = check.required(check.table),
  }),
  apply = output_of,
  width = function(step, width)
    return check.has_shape(step.sample, 1, width) and step.outputs
  end,
  store = store,
  restore = restore,
  -- The means of standardised columns are all zero, where different functions often agree.
  probe = function(step)
    local probes = {}
    for index, row in ipairs { step.sample, step.sample * 1.25, step.sample + 0.375 } do
      local done, output = catch(output_of, step, row)
      probes[index] = done and output or core.matrix.zeros(1, 0)
    end
    return probes
  end,
}
