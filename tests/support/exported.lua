-- Runs exported models under every Lua that is installed, and compares them with the library.
local export = require "pacile.model.export"
local scratch = require "tests.support.scratch"

local exported = { engines = {}, absent = {} }

for engine in ("lua5.1 luajit lua5.3 lua5.4"):gmatch("%S+") do
  table.insert(scratch.run("command -v " .. engine) ~= "" and exported.engines or exported.absent, engine)
end

-- What `answer` gives for each row: { answer, warning }, or { error = true }.
function exported.results(answer, rows)
  local results = {}
  for index, row in ipairs(rows) do
    local done, output, warning = pcall(answer, row)
    results[index] = done and { answer = output, warning = warning } or { error = true }
  end
  return results
end

-- Raises unless the function `answer` of this chunk gives these results under each engine.
function exported.check_chunk(text, rows, results, engines)
  local folder = scratch.folder()
  local files = scratch.quote(folder:write("model.lua", text)) .. " "
    .. scratch.quote(folder:write("cases.lua", export.chunk { rows = rows, results = results }))
  for _, engine in ipairs(engines or exported.engines) do
    local output, errors = scratch.run(("%s tests/runtime/replay.lua %s"):format(engine, files))
    if output ~= ("%d agree\n"):format(#rows) then
      error(("under %s: %s%s"):format(engine, output, errors), 2)
    end
  end
  folder:close()
end

-- Raises unless the export gives model:answer's answer and warning for each row. With `may_refuse`, a row that the
-- library refuses must be refused too. `use` is the path of a structure's file. Returns the library's results.
function exported.check(model, rows, options)
  options = options or {}
  local results = exported.results(function(row) return model:answer(row) end, rows)
  for index, result in ipairs(results) do
    if result.error and not options.may_refuse then
      model:answer(rows[index])
    end
  end
  local text = export.text(model)
  text = options.use and ("return (function() %s end)().use(%s)"):format(text,
    ("(function() %s end)()"):format(scratch.read(options.use))) or text
  exported.check_chunk(text, rows, results, options.engines)
  return results
end

return exported
