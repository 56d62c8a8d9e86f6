---@meta pacile.core
-- The C module is private. Each of its parts is declared in the file of the same name beside this one.

---@class pacile.core
---@field chain pacile.core.chain
---@field file pacile.core.file
---@field matrix pacile.core.matrix
---@field rng pacile.core.rng
local core = {}

---Takes the calling file's folder as the library's, so that errors can point past it.
function core.mark_library() end

---Raises at the nearest line outside the library.
---@param message string
function core.raise(message) end

---@param name string
---@param known string[]
---@return string
function core.suggest(name, known) end

---Orders strings by their bytes. Lua's own `<` follows the locale.
---@param a string
---@param b string
---@return boolean
function core.precedes(a, b) end

---Writes a number the same way in every locale: exactly, or as printf's %.*f or %.*g would.
---@param value number
---@param style? "f"|"g"
---@param precision? integer
---@return string
function core.format_number(value, style, precision) end

---Raises, stating the size, if `what` would take more bytes than the machine can hold.
---@param bytes number
---@param what string
function core.check_memory(bytes, what) end

---Whether such a check has raised since the last call.
---@return boolean
function core.was_out_of_memory() end

return core
