-- A chain's scores decode themselves. This gives the tags, or with `confidence` one minus their expected loss.
return function(loss)
  return function(decode)
    local tags, expected = decode(loss.decoding)
    return loss.confidence and 1 - expected or tags
  end
end
