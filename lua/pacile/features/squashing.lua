-- Steps that bound what passes through them.
local check = require "pacile.support.check"
local core = require "pacile.core"
local runtime_module = require "pacile.support.runtime_module"
local steps = require "pacile.features.steps"

local function same_width(_, width)
  return width
end

local function export(step)
  return runtime_module.new("pacile.runtime.features.squashing", step)
end

-- Each cell is brought to between −limit and limit, so that no later step overflows.
steps.kinds.clip = {
  saved = { limit = check.required(check.positive) },
  apply = function(step, x)
    return core.ranks.clip(x, step.limit)
  end,
  width = same_width,
  export = export,
}

-- Scores become chances, each on its own or those of a row together, or else positive quantities.
steps.kinds.link = {
  saved = { link = check.required(check.one_of("logistic", "softmax", "exponential")) },
  apply = function(step, x)
    return core.link.exactly(step.link, x)
  end,
  width = same_width,
  export = export,
}
