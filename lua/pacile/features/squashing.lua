-- Steps that bound what passes through them.
local check = require "pacile.support.check"
local core = require "pacile.core"
local operations = require "pacile.math.operations"
local steps = require "pacile.features.steps"

local function same_width(_, width)
  return width
end

-- Each cell is brought to between −limit and limit, so that no later step overflows.
steps.kinds.clip = {
  saved = { limit = check.required(check.positive) },
  apply = function(step, x)
    return core.ranks.clip(x, step.limit)
  end,
  width = same_width,
  lower = function(step, x)
    return operations.clip(x, step.limit)
  end,
}

-- Scores become chances, each on its own or those of a row together, or else positive quantities.
steps.kinds.link = {
  saved = { link = check.required(check.one_of("logistic", "softmax", "exponential")) },
  apply = function(step, x)
    return core.link.exactly(step.link, x)
  end,
  width = same_width,
  lower = function(step, x)
    return operations.link(x, step.link, true)
  end,
}
