-- The ways to make features for a linear model. Each gives rows whose squared length is near 1.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local rank = require "pacile.features.rank"
local scaling = require "pacile.features.scaling"
local steps = require "pacile.features.steps"
local text = require "pacile.features.text"

local matrix = core.matrix

local recipes = {}

---@class pacile.Recipe
---@field name string
---@field fit fun(x: pacile.Matrix): pacile.Step[] for the columns that are not text

---@param x pacile.Matrix
---@param divisors number[]
---@param length number the rows' root mean square, afterwards
---@param shift? pacile.Matrix
---@return pacile.Step
local function scaled_to(x, divisors, length, shift)
  local divisor = matrix.new { divisors }
  local size = core.features.rescale(x, shift, divisor):norm() / math.sqrt((x:shape())) / length
  return { kind = "standardize", shift = shift, divisor = divisor:scale(size > 0 and size or 1) }
end

---Each column's root mean square over its non-zero cells, and their number.
---@param x pacile.Matrix
---@return number[] sizes
---@return number[] counts
function recipes.cell_sizes(x)
  local means, spreads, counts = core.features.summarize(x)
  local rows, sizes = x:shape(), spreads:row(1)
  local mean_of, count_of = means:row(1), counts:row(1)
  for column, spread in ipairs(sizes) do
    local larger, smaller = math.max(spread, math.abs(mean_of[column])), math.min(spread, math.abs(mean_of[column]))
    sizes[column] = larger > 0 and larger * math.sqrt((1 + (smaller / larger) ^ 2) * rows / count_of[column]) or 1
  end
  return sizes, count_of
end

---@type pacile.Recipe[]
local WIDE = {
  {
    name = "common",
    fit = function(x)
      local sizes, top = recipes.cell_sizes(x), 0
      for _, size in ipairs(sizes) do
        top = math.max(top, size)
      end
      for column = 1, #sizes do
        sizes[column] = top
      end
      return { scaled_to(x, sizes, 1) }
    end,
  },
  {
    name = "unit cells",
    fit = function(x)
      return { scaled_to(x, (recipes.cell_sizes(x)), 1) }
    end,
  },
  {
    name = "tf-idf",
    fit = function(x)
      local rows, sizes, counts = x:shape(), recipes.cell_sizes(x)
      for column, count in ipairs(counts) do
        sizes[column] = sizes[column] / (1 + math.log((1 + rows) / (1 + count)))
      end
      return { scaled_to(x, sizes, 1), scaling.normalize() }
    end,
  },
}

---@param x pacile.Matrix
---@param length number
---@return pacile.Step
local function standardized(x, length)
  local step = not x:is_sparse() and scaling.standardize(x, {}) or nil
  return scaled_to(x, step and step.divisor:row(1) or recipes.cell_sizes(x), length, step and step.shift)
end

---@type pacile.Recipe[]
local BESIDE_TEXT = {
  {
    name = "standardize",
    fit = function(x)
      return { standardized(x, 1) }
    end,
  },
  {
    name = "rank",
    fit = function(x)
      local ranks = rank.fit(x, {})
      return { ranks, standardized(steps.apply({ ranks }, x), 0.4) }
    end,
  },
}
local TEXT_ALONE = { { name = "tf-idf", fit = function() return {} end } }

---@param x pacile.Matrix
---@param has_texts boolean
---@return pacile.Recipe[]
function recipes.for_rows(x, has_texts)
  return not has_texts and WIDE or select(2, x:shape()) > 0 and BESIDE_TEXT or TEXT_ALONE
end

---Rows for a linear model.
---@class pacile.LinearRows
---@field x pacile.Matrix
---@field texts? string[][]

---@param rows pacile.LinearRows
---@param chosen integer[]
---@return pacile.LinearRows
function recipes.select(rows, chosen)
  local selected = { x = rows.x:select_rows(chosen), texts = rows.texts and {} }
  for index, column in ipairs(rows.texts or {}) do
    selected.texts[index] = batch.select(column, chosen)
  end
  return selected
end

---@param recipe pacile.Recipe
---@param rows pacile.LinearRows
---@param terms integer the most in the vocabulary
---@param progress? pacile.ProgressFunction
---@return pacile.Step[]
function recipes.fit(recipe, rows, terms, progress)
  local fitted = recipe.fit(rows.x)
  if rows.texts then
    fitted[#fitted + 1] = text.fit(rows.texts, check.settings("features.text", { terms = terms }, text.validators),
      progress)
  end
  return fitted
end

---@param fitted pacile.Step[]
---@param rows pacile.LinearRows
---@param progress? pacile.ProgressFunction
---@return pacile.Matrix
function recipes.apply(fitted, rows, progress)
  return (steps.apply(fitted, rows.x, rows --[[@as pacile.Raw]], progress))
end

return recipes
