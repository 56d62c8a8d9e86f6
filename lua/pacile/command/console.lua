-- The command's streams: results on standard output, and everything else on standard error.
local catch = require "pacile.support.catch"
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
  local succeeded, result = catch(action, ...)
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

function console.flush()
  clear_progress()
  local flushed, problem = io.stdout:flush()
  console.expect(flushed, not flushed and "can't write the results: " .. problem or nil)
end

---Flushes, so that a pipe gets each batch's results as they come.
---@param lines string[]
function console.print_batch(lines)
  if lines[1] then
    console.print(table.concat(lines, "\n"))
    console.flush()
  end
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

---@param value number
---@return string
function console.number(value)
  -- Four digits of a count or a price would be written with an exponent.
  local is_large = math.abs(value) >= 1e3 and math.abs(value) < 1e15
  return core.format_number(value, is_large and "f" or "g", is_large and 0 or 4)
end

---Prints rows of texts and numbers in columns.
---@param rows any[][]
function console.table(rows)
  local function text_of(cell)
    local text = type(cell) == "number" and console.number(cell) or console.printable(cell):gsub("[\t\n]", " ")
    return text, utf8.len(text) or #text
  end
  local widths = {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, select(2, text_of(cell)))
    end
  end
  for _, row in ipairs(rows) do
    local cells = {}
    for column, cell in ipairs(row) do
      local text, length = text_of(cell)
      cells[column] = text .. (column < #row and (" "):rep(widths[column] - length) or "")
    end
    console.print(table.concat(cells, "  "))
  end
end

---Prints tables with blank lines between them.
---@param tables any[][][]
function console.tables(tables)
  for index, rows in ipairs(tables) do
    if index > 1 then
      console.print("")
    end
    console.table(rows)
  end
end

---A table with a header, and a row for each record: its name and the chosen fields.
---@param title string of the names
---@param records table[]
---@param fields string[]
---@param headings? table<string, string> for the fields that are not their own
---@return any[][]
function console.rows(title, records, fields, headings)
  local rows = { { title } }
  for index, record in ipairs(records) do
    rows[index + 1] = { record.name }
  end
  for column, field in ipairs(fields) do
    rows[1][column + 1] = headings and headings[field] or field
    for index, record in ipairs(records) do
      rows[index + 1][column + 1] = record[field] or "-"
    end
  end
  return rows
end

return console
