-- The public data sets, found through PACILE_DATA. `make data` fetches them.
local pacile = require "pacile"

local public_sets = { folder = os.getenv("PACILE_DATA") }
if public_sets.folder == "" then
  public_sets.folder = nil
end

-- Picks busted's `it`, or `pending` without the sets: `local it_with_data = public_sets.spec(it, pending)`.
function public_sets.spec(it, pending)
  return public_sets.folder and it or pending
end

function public_sets.path(file)
  return assert(public_sets.folder, "set PACILE_DATA to the folder that `make data` filled") .. "/" .. file
end

function public_sets.read(name)
  if name == "scene" then
    return pacile.data.concat { public_sets.read("scene-train"), public_sets.read("scene-test") }
  end
  return assert(pacile.data.read(public_sets.path(name .. ".arff")))
end

return public_sets
