-- What the readers refuse. Each limit is far above real files, and is tested before anything is allocated.
return {
  line_bytes = 1 << 26,
  -- A gzip file may unpack to this many bytes, and so many more for each of its own. Deflate can reach 1,032.
  unpacked_bytes = 1 << 24,
  unpacked_bytes_per_byte = 250,
  columns = 1 << 20, -- of CSV and ARFF
  features = 1 << 26, -- of LIBSVM
  labels = 1 << 20,
  rows = (1 << 31) - 1,
  nesting = 1000, -- of XML
  json_nesting = 64,
  fields = 1 << 14, -- the different paths in JSON
  text_bytes = 1 << 20,
  xml_bytes = 1 << 26,
  -- Cells that a file implies without writing them, such as the zeros of y: this many, or so many for each byte.
  implied_cells = 1 << 22,
  implied_cells_per_byte = 1024,
}
