-- Kernels. Inside the library a kernel is its settings: a plain table with a name, which a model can save.
local check = require "pacile.support.check"
local core = require "pacile.core"
local hooks = require "pacile.support.hooks"
local sealed = require "pacile.support.sealed"

local kernel = { constructors = {} }

---@class pacile.KernelSettings
---@field name string
---@field gamma? number
---@field offset? number
---@field degree? integer
---@field hook? string the name of a kernel written in Lua
---@field call? fun(a: pacile.Matrix, b: pacile.Matrix): pacile.Rows

-- `from_dots` turns a bᵀ into the kernel's matrix, in place. Without b it gets the lower triangle of a aᵀ.
local KINDS = {
  linear = {
    validators = {},
    from_dots = function(_, dots)
      return dots
    end,
  },
  rbf = {
    validators = { gamma = check.positive },
    ignores_shifts = true,
    from_dots = function(settings, dots, a, b)
      return core.features.rbf(dots, settings.gamma or (1 / select(2, a:shape())), a, b)
    end,
  },
  polynomial = {
    validators = {
      degree = check.default(check.whole(1, 100), 2),
      gamma = check.default(check.positive, 1),
      offset = check.default(check.non_negative, 1),
    },
    from_dots = function(settings, dots, _, b)
      return core.features.polynomial(dots, settings.gamma, settings.offset, settings.degree, b == nil)
    end,
  },
}

---Distances from dot products lose their digits far from zero, so both sides move to near b.
---@param settings pacile.KernelSettings
---@param a pacile.Matrix
---@param b pacile.Matrix
---@return pacile.Matrix, pacile.Matrix
local function near_zero(settings, a, b)
  local origin = KINDS[settings.name].ignores_shifts and core.linear.origin(b)
  if not origin or origin:count_nonzero() == 0 then
    return a, b
  end
  return core.features.rescale(a, origin), core.features.rescale(b, origin)
end

---@param settings pacile.KernelSettings
---@param a pacile.Matrix
---@param b pacile.Matrix
---@return pacile.Matrix
local function call_hook(settings, a, b)
  local what = ("the matrix of the kernel %s"):format(check.show(settings.hook))
  local values = check.value(what, settings.call(core.matrix.frozen(a), core.matrix.frozen(b)), check.matrix)
  if not check.has_shape(values, (a:shape()), (b:shape())) then
    check.fail("%s must be %d x %d, not %d x %d", what, a:shape(), b:shape(), values:shape())
  end
  core.matrix.check_cells(values, what)
  return values:to_dense()
end

---The lower triangle of the kernel's matrix on the rows of x.
---@param settings pacile.KernelSettings
---@param x pacile.Matrix
---@return pacile.Matrix
function kernel.gram(settings, x)
  if settings.hook then
    return call_hook(settings, x, x)
  end
  x = near_zero(settings, x, x)
  return KINDS[settings.name].from_dots(settings, core.linear.gram(x), x)
end

---What to add to the diagonal of that matrix, so that it is positive definite even if rows repeat.
---@param gram pacile.Matrix
---@return number
function kernel.jitter(gram)
  local trace = core.linear.trace(gram)
  return trace > 0 and 1e-10 * trace or 1
end

---The Cholesky factor of that matrix, with its jitter.
---@param settings pacile.KernelSettings
---@param x pacile.Matrix
---@return pacile.Matrix
function kernel.factor(settings, x)
  local gram = kernel.gram(settings, x)
  return core.linear.cholesky(gram, kernel.jitter(gram))
end

---The kernel between each row of a and each row of b.
---@param settings pacile.KernelSettings
---@param a pacile.Matrix
---@param b pacile.Matrix
---@return pacile.Matrix
function kernel.between(settings, a, b)
  local a_width, b_width = select(2, a:shape()), select(2, b:shape())
  if a_width ~= b_width then
    check.fail("a kernel can't compare rows of %d features with rows of %d", a_width, b_width)
  elseif settings.hook then
    return call_hook(settings, a, b)
  end
  a, b = near_zero(settings, a, b)
  return KINDS[settings.name].from_dots(settings, core.matrix.product(a, b, "b"), a, b)
end

---What a kernel written in Lua gives on a few of the rows.
---@param settings pacile.KernelSettings
---@param rows pacile.Matrix
---@return pacile.Matrix?
function kernel.probe(settings, rows)
  local few = settings.hook and core.matrix.slice(rows, 1, math.min(4, (rows:shape())))
  return few and call_hook(settings, few, few)
end

---@class pacile.Kernel
---@field name string as in `pacile.kernel`
local Kernel = {}

local class = sealed.class { name = "kernel", fields = { "name" }, methods = Kernel }

---The kernel between each row of a and each row of b, which is a by default.
---@param a pacile.Rows
---@param b? pacile.Rows
---@return pacile.Matrix
function Kernel:matrix(a, b)
  local left = core.matrix.from(a, "a")
  local right = core.matrix.from(b or left, "b")
  core.matrix.check_cells(left, "a")
  core.matrix.check_cells(right, "b")
  local values = kernel.between(class.state(self), left, right)
  core.matrix.check_cells(values, "the kernel's matrix")
  return values
end

local SAVED = { custom = { saved = hooks.saved } }
for name, kind in next, KINDS do
  SAVED[name] = { saved = kind.validators }
  kernel.constructors[name] = function(given)
    local settings = check.settings("pacile.kernel." .. name, given, kind.validators)
    settings.name = name
    return class.new(settings)
  end
end

local CUSTOM = { name = check.default(check.string, "custom kernel"), between = check.required(check.callback) }

---A kernel written in Lua. `between` gives its value for each row of a and each row of b.
---@param given { name?: string, between: fun(a: pacile.Matrix, b: pacile.Matrix): pacile.Rows }
---@return pacile.Kernel
function kernel.constructors.custom(given)
  local settings = check.settings("pacile.kernel.custom", given, CUSTOM)
  return class.new { name = "custom", hook = settings.name, call = settings.between }
end

---Takes a kernel from a user, and converts it to its settings.
kernel.validator = check.validator("a kernel from pacile.kernel", class.validator.accepts, class.state)

---Takes a kernel's settings from a saved file.
kernel.saved = check.variant("a known kernel", "name", SAVED)

return kernel
