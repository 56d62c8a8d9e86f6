-- Lua lets garbage grow as large as what is in use, which may be several copies of the rows. So on many rows each
-- report of progress also collects it, once the heap has grown by a share. The collector's settings stay the host's.
local GARBAGE_SHARE, LEAST_GARBAGE_KILOBYTES = 0.1, 32768

---@param progress? pacile.ProgressFunction
---@param from_now? boolean what the heap holds now is taken to be in use
---@return pacile.ProgressFunction?
return function(progress, from_now)
  if not (collectgarbage and collectgarbage("isrunning")) then
    return progress
  end
  local kept = from_now and collectgarbage("count") or 0
  return function(report)
    if collectgarbage("count") > math.max(kept * (1 + GARBAGE_SHARE), kept + LEAST_GARBAGE_KILOBYTES) then
      collectgarbage()
      kept = collectgarbage("count")
    end
    return progress and progress(report)
  end
end
