-- A sequence's tags are in the user's words already.
return function()
  return function(tags)
    return tags
  end
end
