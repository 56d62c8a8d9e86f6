-- Modules that most runs never use. Loading them all would take a third of a short run of the command.
local deferred = {}

local waiting = {}

---As `require`, for a module that is a function or a table of fields. It loads when first called or indexed.
---@param name string
---@return any
function deferred.require(name)
  local module
  local function load()
    module = module or require(name)
    return module
  end
  waiting[#waiting + 1] = load
  return setmetatable({}, {
    __index = function(_, key)
      return load()[key]
    end,
    __call = function(_, ...)
      return load()(...)
    end,
  })
end

---A host may chroot, or take `require` away, once it has loaded the library. So there nothing is left for later.
function deferred.load_all()
  for _, load in ipairs(waiting) do
    load()
  end
end

return deferred
