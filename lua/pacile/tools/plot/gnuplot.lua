-- Turns a script into a picture. The shell sees only the names of temporary files, and gnuplot never sees the
-- picture's name: it writes the picture to its standard output.
local check = require "pacile.support.check"
local compat = require "pacile.support.compat"
local core = require "pacile.core"
local files = require "pacile.support.files"
local printable = require "pacile.tools.printable"

local gnuplot = {}

local COMMAND_NOT_FOUND = 127
local PIXELS_PER_INCH = 100

-- Without "noenhanced", gnuplot would read _, ^ and braces in text as markup.
local TERMINALS = {
  png = { name = "pngcairo noenhanced", unit = 1 },
  svg = { name = 'svg noenhanced background "white"', unit = 1 },
  pdf = { name = "pdfcairo noenhanced", unit = PIXELS_PER_INCH },
}

local function terminal_of(path)
  return TERMINALS[path:match("%.([a-z]+)$") or ""]
end

gnuplot.PATH = check.validator("a file name that ends in .png, .svg or .pdf", function(path)
  return files.path.accepts(path) and terminal_of(path) ~= nil
end)

gnuplot.TEXT = check.validator("UTF-8 text", function(text)
  return type(text) == "string" and compat.is_utf8(text) and not text:find("\0", 1, true)
end)

---@class pacile.PlotSettings
---@field title? string plain text, as the labels are
---@field x_label? string under the x axis
---@field y_label? string beside the y axis
---@field width? integer in pixels, 800 by default
---@field height? integer 560 by default
---@field keep? boolean whether to write PATH.csv and PATH.gp even when gnuplot succeeds

gnuplot.VALIDATORS = {
  title = check.default(gnuplot.TEXT, ""),
  x_label = gnuplot.TEXT,
  y_label = gnuplot.TEXT,
  width = check.default(check.whole(200, 10000), 800),
  height = check.default(check.whole(200, 10000), 560),
  keep = check.default(check.boolean, false),
}

local function octal(byte)
  return ("\\%03o"):format(byte:byte())
end

---Text that an SVG can hold. gnuplot does not escape "&#x" or "]]>", so a space of no width breaks them up.
---@param text string
---@return string
function gnuplot.printable(text)
  return (printable(text):gsub("&#x", "&\u{200B}#x"):gsub("]]>", "]]\u{200B}>"))
end

---A string literal. Quotes, backquotes, @ and line ends mean something to gnuplot, but not as octal escapes.
---gnuplot 5 would take a digit after an escape as part of it, so such digits are escaped too.
---@param text string
---@return string
function gnuplot.quote(text)
  local escaped = gnuplot.printable(text):gsub("[^A-Za-z0-9 .,:()=+-][0-9]*", function(bytes)
    return (bytes:gsub(".", octal))
  end)
  return '"' .. escaped .. '"'
end

---@param value number
---@return string
function gnuplot.number(value)
  return value - value == 0 and core.format_number(value) or "NaN"
end

local function preamble(path, settings)
  local terminal = terminal_of(path)
  local width, height = settings.width / terminal.unit, settings.height / terminal.unit
  return table.concat({
    "set encoding utf8",
    ("set terminal %s size %s,%s"):format(terminal.name, gnuplot.number(width), gnuplot.number(height)),
    "set title " .. gnuplot.quote(settings.title),
    "set xlabel " .. gnuplot.quote(settings.x_label or ""),
    "set ylabel " .. gnuplot.quote(settings.y_label or ""),
    'set format "%g"',
  }, "\n")
end

local function temporary_file()
  local path = os.tmpname()
  return { path = path, close = function() os.remove(path) end }
end

local function shell_word(text)
  return "'" .. text:gsub("'", [['\'']]) .. "'"
end

---@return string? picture
---@return string? problem
local function run_gnuplot(errors, input, script)
  local written, problem = files.write(input.path, script)
  if not written then
    return nil, problem
  end
  local command = ("gnuplot --default-settings %s 2>%s"):format(shell_word(input.path), shell_word(errors.path))
  local pipe, pipe_problem = io.popen(command)
  if not pipe then
    return nil, pipe_problem
  end
  local picture = pipe:read("a")
  local succeeded, _, status = pipe:close()
  if status == COMMAND_NOT_FOUND then
    return nil, "gnuplot is not installed"
  elseif not succeeded or picture == "" then
    return nil, "gnuplot failed: " .. ((files.read(errors.path) or ""):match("([^\n]+)\n*$") or "it gave no reason")
  end
  return picture
end

---@param script string
---@return string? picture
---@return string? problem
local function render(script)
  return compat.closing(temporary_file(), function(input)
    return compat.closing(temporary_file(), run_gnuplot, input, script)
  end)
end

---@param what string the function that draws
---@param path string
---@param settings table checked by gnuplot.VALIDATORS
---@param commands string[]
---@param csv string the data, for a user without gnuplot
---@return boolean? drawn
---@return string? problem
function gnuplot.draw(what, path, settings, commands, csv)
  files.require_access(what)
  local script = preamble(path, settings) .. "\n" .. table.concat(commands, "\n") .. "\n"
  local picture, problem = nil, "this host has left out io.popen or os.tmpname" ---@type string?, string?
  if io.popen and os.tmpname then
    picture, problem = render(script)
  end
  if settings.keep or not picture then
    for _, kept in ipairs { { ".csv", csv }, { ".gp", script } } do
      local written, write_problem = files.write(path .. kept[1], kept[2])
      if not written then
        return nil, write_problem
      end
    end
  end
  if not picture then
    return nil, ("can't draw %s: %s. Its data is in %s.csv, and its script in %s.gp"):format(path, problem, path, path)
  end
  return files.write(path, picture)
end

return gnuplot
