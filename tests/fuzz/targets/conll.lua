return require "tests.fuzz.sequences" {
  {},
  { format = "conll" },
  { format = "conllu" },
  { format = "conll", target = 2 },
  { format = "conll", header = true, ignore = 1 },
  { format = "conll", groups = 2, skip = 1 },
  { format = "conllu", target = "deprel", keep = "lemma" },
}
