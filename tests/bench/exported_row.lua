-- Usage: LUA exported_row.lua MODEL ROWS. Prints an export's seconds to load, its megabytes, and its seconds a row.
local start = os.clock()
local model = dofile(arg[1])
local loading = os.clock() - start
collectgarbage()
local megabytes, rows = collectgarbage("count") / 1024, dofile(arg[2])

local function seconds_a_row(seconds)
  local began, count = os.clock(), 0
  repeat
    for _ = 1, 20 do
      count = count + 1
      model.answer(rows[count % #rows + 1])
    end
  until os.clock() - began > seconds
  return (os.clock() - began) / count
end

seconds_a_row(0.1)
print(loading, megabytes, seconds_a_row(0.3))
