-- Finds the text of runtime modules, and joins them so that they need no `require`.
local check = require "pacile.support.check"
local compat = require "pacile.support.compat"

local sources = {}

local _, own_path = ...
local root = type(own_path) == "string" and own_path:match("^(.*)pacile.model.export.sources%.lua$")
-- The static library carries the sources, and hands them out by this function.
local bundled = package and package.preload and package.preload["pacile.sources"]

---@param module string
---@return string?
local function from_file(module)
  local file = root and io.open(root .. module:gsub("%.", "/") .. ".lua", "rb")
  local path = not file and package and package.searchpath and package.searchpath(module, package.path)
  file = file or path and io.open(path, "rb") or nil
  return file and compat.closing(file, file.read, "a")
end

---@param module string
---@return string
local function text_of(module)
  if not (bundled or io and io.open) then
    check.fail("model:export copies some of pacile's own files, so it needs Lua's io library, or the static library")
  end
  local text = bundled and bundled(module) or io and from_file(module)
  if not text then
    check.fail("model:export copies some of pacile's own files, but can't read the source of %s", module)
  end
  return text --[[@as string]]
end

---Statements that fill the table `modules` with these, each after those that it requires.
---@param modules string[]
---@return string
function sources.join(modules)
  local texts, joined = {}, {}
  local function add(module)
    if not joined[module] then
      joined[module] = true
      local code = ("\n" .. text_of(module)):gsub("\r", ""):gsub("\n *%-%-[^\n]*", "")
      code = code:gsub('require[ (]"(pacile%.[%w_.]+)"%)?', add)
      texts[#texts + 1] = ('modules["%s"] = (function()%send)()\n'):format(module, code)
    end
    return ('modules["%s"]'):format(module)
  end
  for _, module in ipairs(modules) do
    add(module)
  end
  return table.concat(texts, "\n")
end

return sources
