---@meta

---@class pacile.FileStatus
---@field kind "file"|"folder"|"stream"
---@field identity string the same for every name of one file
---@field writable boolean known only for a path
---@field size integer
---@field modified string changes with the time of the last write

---@class pacile.core.file
---@field sync fun(file: file*): boolean?, string?
---@field copy_permissions fun(from: file*, to: file*): boolean false if the owner can't be copied
---@field status fun(file: file*, path?: string): pacile.FileStatus?, string?, boolean? or the problem, and if absent
---@field read_link fun(file: file*, path: string): string?
---@field read_some fun(file: file*, most: integer): string?, string? what has arrived; never mix it with file:read
---@field write_cells fun(file: file*, x: pacile.M): boolean?, string?
---@field read_cells fun(file: file*, rows: integer, columns: integer): pacile.M?, string?
---@field temporary fun(file: file*, folder: string): file*?, string?
---@field is_terminal fun(file: file*): boolean
---@field unique_suffix fun(): string
