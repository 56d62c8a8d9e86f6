-- A busted output handler: the usual report, then one closing line with the counts.
-- Busted alone exits 0 when nothing ran. With PACILE_NO_SKIPS set, a skipped spec fails the run too.
return function(options)
  local busted = require "busted"
  local handler = require("busted.outputHandlers.plainTerminal")(options)
  busted.subscribe({ "exit" }, function()
    local passed, skipped = handler.successesCount, handler.pendingsCount
    local failed = handler.failuresCount + handler.errorsCount
    print(("%d passed, %d failed, %d skipped"):format(passed, failed, skipped))
    if passed + skipped == 0 or (skipped > 0 and os.getenv("PACILE_NO_SKIPS")) then
      os.exit(1, true)
    end
    return nil, true
  end)
  return handler
end
