-- FCALL verdict 1 KEY answers for the row in that hash.
local model

local function verdict(keys)
  -- While a library loads, Redis hides `string` and `math`, so the first call builds the model.
  model = model or build_model()
  local fields, row = redis.call("HGETALL", keys[1]), {}
  if #fields == 0 then
    return redis.error_reply("ERR no such key")
  end
  for index = 1, #fields, 2 do
    row[fields[index]] = fields[index + 1]
  end
  return (model.answer(row))
end

redis.register_function { function_name = "verdict", callback = verdict, flags = { "no-writes" } }
