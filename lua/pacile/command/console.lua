-- The command's streams: results on standard output, and everything else on standard error.
local core = require "pacile.core"

local console = {}

local QUIET_SECONDS, REDRAW_SECONDS = 1, 0.1
local started, drawn_at = core.runtime.seconds(), nil

---Names come from files, and must not be able to steer a terminal.
---@param text string
---@return string
function console.printable(text)
  return (text:gsub("[\0-\8\11-\31\127]", "?"))
end

local function clear_progress()
  if drawn_at then
    io.stderr:write("\r\27[K")
    drawn_at = nil
  end
end

---Ends the command with a message.
---@param message string
---@param status? integer 1, or 2 for bad usage
function console.stop(message, status)
  error({ message = message, status = status or 1 })
end

---@generic T
---@param result T?
---@param problem? string
---@return T
function console.expect(result, problem)
  return result or console.stop(problem or "failed")
end

---Calls a function whose errors can only come from the flags.
---@param action function
---@param ... any
---@return any
function console.checking_usage(action, ...)
  local succeeded, result = pcall(action, ...)
  return succeeded and result or console.stop(result, 2)
end

---@param line string
function console.print(line)
  clear_progress()
  local written, problem = io.stdout:write(line, "\n")
  console.expect(written, not written and "can't write the results: " .. problem or nil)
end

---@param line string
function console.note(line)
  clear_progress()
  io.stderr:write("pacile: ", console.printable(line), "\n")
end

function console.finish()
  clear_progress()
  local flushed, problem = io.stdout:flush()
  console.expect(flushed, not flushed and "can't write the results: " .. problem or nil)
end

---@param progress pacile.Progress
local function draw(progress)
  local now = core.runtime.seconds()
  if now - started >= QUIET_SECONDS and now - (drawn_at or 0) >= REDRAW_SECONDS then
    local share = progress.total and progress.total > 0 and ("%d%%"):format(100 * progress.done // progress.total)
    io.stderr:write(("\r\27[K%s: %s (%d s)"):format(progress.stage, share or progress.done, (now - started) // 1))
    drawn_at = now
  end
end

---Nil in a pipe.
console.progress = core.file.is_terminal(io.stderr) and draw or nil

---Prints rows of cells in columns.
---@param rows string[][]
function console.table(rows)
  local function length(cell)
    return utf8.len(cell) or #cell
  end
  local widths = {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, length(cell))
    end
  end
  for _, row in ipairs(rows) do
    local cells = {}
    for column, cell in ipairs(row) do
      cells[column] = cell .. (column < #row and (" "):rep(widths[column] - length(cell)) or "")
    end
    console.print(console.printable(table.concat(cells, "  ")))
  end
end

---@param value number
---@return string
function console.number(value)
  return math.type(value) == "integer" and core.format_number(value) or core.format_number(value, "g", 4)
end

return console
