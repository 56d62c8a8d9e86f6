-- The parser's features, for the library and for exports. An atom is the hash of one fact about a word, and a key is a
-- sum of atoms times odd numbers, which stays exact in a double. Tags and features are read as Universal Dependencies
-- defines them; any others still count, as plain names.
-- Saved weights depend on every template and hash here.
local features = { MOST_WORDS = 1000 }

local MODULUS = 67108859

local function hash(text)
  local value = 5381
  for place = 1, #text do
    value = (value * value + value * 31 + text:byte(place) * 7919) % MODULUS
  end
  return (value * value + 12345) % MODULUS + 0.0
end

local function set_of(names)
  local set, count = {}, 0
  for name in names:gmatch("[^ ]+") do
    count = count + 1
    set[name] = count
  end
  return set, count
end

local ATOMS, ATOM_COUNT = set_of("one word lemma tag kind fine feats agreement marker opening before after "
  .. "previous next previous_word next_word second_previous second_next")
local LEMMA, TAG, KIND = ATOMS.lemma, ATOMS.tag, ATOMS.kind
local TREE_ATOMS, TREE_COUNT = set_of("side distance case children siblings head_case grandparent")

-- What marks a phrase's role, and what may stand between that and the phrase's head.
local MARKERS, MODIFIERS = set_of("ADP SCONJ CCONJ"), set_of("DET ADJ NUM ADV AUX PRON PART")

-- The head's atoms, and then the dependent's. The first is also joined with each kind of word between them.
local ARCS = {
  "kind / kind", "tag / tag", "fine / fine", "kind /", "/ kind", "lemma /", "/ lemma", "word tag /",
  "lemma / kind", "kind / lemma", "lemma / lemma", "word / tag", "tag / word", "feats / kind", "kind / feats",
  "tag agreement / tag agreement", "kind / kind marker", "lemma / tag marker", "tag / lemma marker",
  "kind marker / kind marker", "kind opening / kind opening", "kind marker / kind", "kind before / kind",
  "kind / kind before marker", "kind after / kind", "kind / kind after", "kind before / kind before",
  "kind marker / lemma", "lemma / kind opening", "kind opening / lemma",
  "tag next / tag previous", "tag previous / tag previous", "tag next / tag next", "tag previous / tag next",
  "kind next / kind", "kind previous / kind", "kind / kind next", "kind / kind previous",
  "tag previous_word / tag", "tag / tag previous_word", "tag next_word / tag", "tag / tag next_word",
  "tag / tag previous second_previous", "tag / tag next second_next", "tag previous second_previous / tag",
  "tag next second_next / tag",
}

-- The same for a relation, and then what the tree says of it.
local RELATIONS = {
  "/ / side", "/ kind / side", "/ lemma / side", "/ word / side", "/ feats / side", "kind / kind / side",
  "fine / fine / side distance", "lemma / kind / side", "kind / lemma / side", "lemma / lemma /",
  "tag / tag / case side", "lemma / / case side", "/ lemma / case", "tag / kind / children side",
  "kind / kind / siblings side", "feats / kind / side", "kind / feats / side", "tag / tag / grandparent side",
  "kind opening / kind / side", "tag / tag previous / side", "tag / tag next / side", "tag / lemma next_word /",
  "tag / tag previous_word /", "tag / tag / case head_case", "tag agreement / tag agreement / side",
  "lemma / tag / siblings side", "kind / kind opening / side distance", "tag / tag before / case side",
}

---The keys of some parts of each template: a list of places among the atoms, with a multiplier after each.
local function keys_of(templates, parts, salt, keys)
  for index, template in ipairs(templates) do
    local terms, part = { (parts[1] or 0) + ATOMS.one, 2 * (hash(salt .. index) % 2 ^ 20) + 1 }, 1
    for name in template:gmatch("[^ ]+") do
      part = name == "/" and part + 1 or part
      if name ~= "/" and parts[part] then
        terms[#terms + 1] = parts[part] + (ATOMS[name] or TREE_ATOMS[name])
        terms[#terms + 1] = 2 * (hash(salt .. index .. part .. name) % 2 ^ 20) + 1
      end
    end
    keys[#keys + 1] = terms
  end
  return keys
end

features.arc_keys = keys_of(ARCS, { nil, 0 }, "dependent", keys_of(ARCS, { 0 }, "head", {}))
features.arc_keys[#features.arc_keys + 1] = { ATOMS.kind, 1 }
features.relation_keys = keys_of(RELATIONS, { TREE_COUNT, TREE_COUNT + ATOM_COUNT, 0 }, "relation", {})
features.arc_atoms, features.relation_atoms = ATOM_COUNT, 2 * ATOM_COUNT + TREE_COUNT

local MOST_KNOWN = 20000

-- A function of a text that keeps its latest results.
local function remembering(compute)
  local known, count = {}, 0
  return function(text)
    local value = known[text]
    if not value then
      value, known, count = compute(text), count < MOST_KNOWN and known or {}, count % MOST_KNOWN + 1
      known[text] = value
    end
    return value
  end
end

local hashed = remembering(hash)

local function mixed(a, b)
  return (a * a + b * 40503) % MODULUS
end

-- The hash of some of a word's features.
local function picking(names)
  return remembering(function(feats)
    local text = ""
    for name in names:gmatch("[^ ]+") do
      text = text .. (feats:match(name .. "=[^|]*") or "")
    end
    return hash(text)
  end)
end

local form_of, agreement_of = picking("VerbForm PronType"), picking("Case Gender Number")

---The lemmas, tags, fine tags and features among the further columns, by how many there are.
local function roles_of(columns)
  local count = #columns
  return count > 1 and columns[1] or {}, columns[math.min(count, 2)] or {}, count > 3 and columns[3] or {},
    count > 2 and columns[math.min(count, 4)] or {}
end

local function given(cell)
  return cell ~= "_" and cell or nil
end

local EDGE, ROOT = { 1, 1, 1, 1, 1 }, 2

---@param sequence pacile.Sequence
---@return number[][] atoms of the root, and then of each word
---@return string[] tags
function features.atoms(sequence)
  local lemmas, given_tags, fine_tags, all_feats = roles_of(sequence.columns or {})
  local rows, tags = { { 1 } }, {}
  for atom = 2, ATOM_COUNT do
    rows[1][atom] = ROOT
  end
  for place, word in ipairs(sequence) do
    local feats, lemma = all_feats[place] or "_", hashed(given(lemmas[place]) or word)
    tags[place] = given(given_tags[place]) or given(fine_tags[place]) or #word <= 3 and word or word:sub(-2)
    local tag = hashed(tags[place])
    local kind = mixed(tag, tags[place] == "PUNCT" and lemma or form_of(feats))
    rows[place + 1] = { 1, hashed(word), mixed(lemma, tag), tag, kind, mixed(tag, hashed(fine_tags[place] or "")),
      mixed(tag, hashed(feats)), agreement_of(feats), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 }
  end
  -- A word's opening is the modifiers just before it, and its marker is any that comes before those.
  local marker, opening, before, after, seen = 0, 0, 1, 1, {}
  for place = 1, #sequence do
    local row, previous, following = rows[place + 1], rows[place], rows[place + 2] or EDGE
    row[ATOMS.marker], row[ATOMS.opening], row[ATOMS.before] = marker, opening, before
    row[ATOMS.previous], row[ATOMS.previous_word] = previous[KIND], previous[LEMMA]
    row[ATOMS.next], row[ATOMS.next_word] = following[KIND], following[LEMMA]
    row[ATOMS.second_previous], row[ATOMS.second_next] = (rows[place - 1] or EDGE)[TAG], (rows[place + 3] or EDGE)[TAG]
    if MODIFIERS[tags[place]] then
      opening = seen[row[KIND]] == before + marker and opening or (opening + row[KIND]) % MODULUS
      seen[row[KIND]] = before + marker
    elseif MARKERS[tags[place]] then
      marker = marker ~= 0 and tags[place] ~= "CCONJ" and opening == 0 and mixed(marker, row[LEMMA]) or row[LEMMA]
      opening = 0
    else
      marker, opening, before, seen = 0, 0, row[KIND], next(seen) and {} or seen
    end
  end
  for place = #sequence, 1, -1 do
    rows[place + 1][ATOMS.after], after = after, MODIFIERS[tags[place]] and after or rows[place + 1][KIND]
  end
  return rows, tags
end

---@param rows number[][] from `atoms`
---@param tags string[]
---@param heads integer[]
---@return number[][] the tree's atoms of each word. A relation's are those, then the head's, then the word's own
function features.relations(rows, tags, heads)
  local cases, children, seen, all = {}, {}, {}, {}
  for word, head in ipairs(heads) do
    local mark = mixed(rows[word + 1][TAG], word < head and 1 or 2)
    cases[head] = MARKERS[tags[word]] and tags[word] ~= "CCONJ" and rows[word + 1][LEMMA] or cases[head]
    if tags[word] ~= "PUNCT" and not seen[head * MODULUS + mark] then
      children[head], seen[head * MODULUS + mark] = ((children[head] or 0) + mark) % MODULUS, true
    end
  end
  for word, head in ipairs(heads) do
    all[word] = { head > word and 1 or 2, math.min(math.abs(head - word), 5), cases[word] or 0,
      children[word] or 0, children[head] or 0, cases[head] or 0, head > 0 and rows[heads[head] + 1][TAG] or 0 }
  end
  return all
end

return features
