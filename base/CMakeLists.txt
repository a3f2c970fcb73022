gpuscale_library(base
  SOURCES
    document/builder.cc
    document/csv.cc
    document/field.cc
    document/json_reader.cc
    document/reader.cc
    document/text_file.cc
    document/value.cc
    document/writer.cc
    document/yaml_reader.cc
    document/yaml_text.cc
    heap.cc
    log.cc
    process.cc
    table.cc
    text.cc
    time.cc
    warnings.cc
  PUBLIC fmt::fmt
  PRIVATE absl::time Boost::json spdlog::spdlog yaml-cpp)
