#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gpuscale {

/// A file's text as UTF-8 with "\n" line ends, however it was saved: with a byte-order mark, as
/// UTF-16 or Windows-1252, with CRLF or CR. The path "-" is standard input. Throws InputError.
std::string readTextFile(const std::filesystem::path& path);

/// The same for a file's bytes. `source` names it in messages.
std::string decodeText(std::string bytes, const std::string& source);

/// Replaces the file, which keeps its old content if that fails. Throws SystemError.
void writeTextFile(const std::filesystem::path& path, std::string_view text);

/// Throws InputError if writeTextFile is bound to fail, and for "-", which it would take for a
/// file's name. For a check before a long job.
void checkWritable(const std::filesystem::path& path);

/// How messages name that file.
std::string sourceName(const std::filesystem::path& path);

/// `path` as the file `namedIn` means it: relative to that file's folder.
std::filesystem::path relativeTo(const std::filesystem::path& namedIn, const std::string& path);

}  // namespace gpuscale
