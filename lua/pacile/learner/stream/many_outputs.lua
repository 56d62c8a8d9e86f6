-- The default for thousands of classes or labels, on a stream. It needs only sums, too.
local batch = require "pacile.math.batch"
local core = require "pacile.core"
local steps = require "pacile.features.steps"
local sums = require "pacile.learner.many_outputs.sums"

local matrix = core.matrix

-- The link shows which fit the sample chose.
local SOLVERS = { softmax = sums.discriminant, logistic = sums.label_discriminants }

---@param context pacile.Refitting
---@param chosen pacile.ChosenMember whose steps end in an affine one, perhaps a link, and the head's
---@return pacile.Trainee
return function(context, chosen)
  local team, back, link = context.job.team, chosen.steps[#chosen.steps], chosen.steps[#chosen.steps - 1].link
  local features = table.move(chosen.steps, 1, #chosen.steps - (link and 3 or 2), 1, {})
  local width, outputs = context.width_after(features), back.weights:shape()
  local total = { rows = 0, gram = matrix.zeros(width, width), cross = matrix.zeros(outputs, width) }
  total.features, total.targets = matrix.zeros(1, width), matrix.zeros(1, outputs)

  local function add(data, wanted)
    context.in_blocks(features, data, function(x, first, last)
      sums.add({}, x, batch.slice(wanted, first, last):to_sparse(), batch.range(1, last - first + 1), total)
    end)
  end

  local function finish()
    for _, name in ipairs { "gram", "cross", "features", "targets" } do
      total[name] = team:sum(total[name] --[[@as pacile.Matrix]])
    end
    total.rows = context.first.learnt_rows
    if team.rank > 0 then
      return nil
    end
    local solved = (SOLVERS[link] or sums.ridge)(total, chosen.report.lambda, chosen.report.sharpness)
    local list = steps.chain(features, solved, { back })
    return { steps = list, held = context.estimate(list), report = chosen.report }
  end

  return { add = add, finish = finish }
end
