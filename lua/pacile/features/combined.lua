-- Steps that put others together, as a blend does with its members.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local envelope = require "pacile.support.envelope"
local operations = require "pacile.math.operations"
local steps = require "pacile.features.steps"

-- The outputs of several lists of steps, side by side.
steps.kinds.joined = {
  saved = { branches = check.required(check.list_of(steps.saved)) },
  apply = function(step, x, raw)
    local outputs = {}
    for index, branch in ipairs(step.branches) do
      outputs[index] = steps.apply(branch, x, raw)
    end
    return #outputs == 1 and outputs[1] or core.matrix.join(outputs)
  end,
  width = function(step, width, raw)
    local total, widest = 0, 0
    for _, branch in ipairs(step.branches) do
      local widths, cells = steps.widths(branch, width, raw)
      total, widest = total + widths[#widths], widest + cells
    end
    return #step.branches > 0 and total, nil, widest
  end,
  lower = function(step, x, raw)
    local joined
    for _, branch in ipairs(step.branches) do
      local output = steps.lower(branch, x, raw)
      joined = joined and operations.join(joined, output) or output
    end
    return joined
  end,
  store = function(step)
    local branches = {}
    for index, branch in ipairs(step.branches) do
      branches[index] = steps.store(branch)
    end
    return { kind = step.kind, branches = branches }
  end,
  probe = function(step)
    return steps.probes(steps.chain(table.unpack(step.branches)))
  end,
}

-- W x + b, with a row of W for each output.
steps.kinds.affine = {
  saved = { weights = check.required(envelope.dense), intercept = check.required(envelope.dense) },
  apply = function(step, x)
    return core.matrix.add_row(core.matrix.product(x, step.weights, "b"), step.intercept)
  end,
  width = function(step, width)
    local outputs, inputs = step.weights:shape()
    return inputs == width and check.has_shape(step.intercept, 1, outputs) and outputs
  end,
  lower = function(step, x)
    return operations.product(x, step.weights, step.intercept)
  end,
}

-- The steps after it take its input as their raw rows: they are those of a model that was fitted on that input.
-- If the input starts with `columns` of the old raw rows, those keep their missing cells.
steps.kinds.restart = {
  saved = { columns = check.list_of(check.count) },
  apply = function(step, x, raw)
    local anew = check.merge(raw, { x = x })
    if step.columns and core.matrix.check_cells(raw.x, "x", true) > 0 then
      local later = x:select_columns(batch.range(#step.columns + 1, select(2, x:shape())))
      anew.x = core.matrix.join { raw.x:select_columns(step.columns), later }
    end
    return x, anew
  end,
  width = function(step, width, raw)
    local kept = not step.columns and 0 or steps.kinds.select.width(step, raw.width, raw)
    return kept and kept <= width and width, { width = width, schema = raw.schema }
  end,
  lower = function(step, x, raw)
    local anew = step.columns and operations.join(operations.select(raw.x, step.columns),
      operations.select(x, batch.range(#step.columns + 1, x.width)))
    return x, { x = anew or x, schema = raw.schema }
  end,
}
