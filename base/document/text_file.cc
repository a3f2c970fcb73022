#include "base/document/text_file.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <optional>
#include <system_error>

#include <fmt/format.h>
#include <iconv.h>
#include <unistd.h>

#include "base/error.h"

namespace gpuscale {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kMaxFileBytes = std::size_t{2} << 30U;
constexpr std::size_t kChunkBytes = std::size_t{64} << 10U;

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view problem) {
  throw InputError(fmt::format("{}: {}", sourceName(path), problem));
}

std::string readBytes(const std::filesystem::path& path) {
  const auto closeFile = [](std::FILE* file) { return file == stdin ? 0 : std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(closeFile)> file(
      path == "-" ? stdin : std::fopen(path.c_str(), "rb"), closeFile);
  if (!file) refuse(path, "cannot be opened: " + std::generic_category().message(errno));
  std::string bytes;
  std::error_code notRegular;
  if (const auto size = std::filesystem::file_size(path, notRegular); !notRegular) {
    if (size > kMaxFileBytes) refuse(path, "is larger than the limit of 2 GiB");
    bytes.reserve(size);
  }
  std::array<char, kChunkBytes> chunk{};
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    bytes.append(chunk.data(), count);
    if (bytes.size() > kMaxFileBytes) refuse(path, "is larger than the limit of 2 GiB");
  }
  if (std::ferror(file.get()) != 0) {
    refuse(path, "cannot be read: " + std::generic_category().message(errno));
  }
  return bytes;
}

/// Hands the UTF-8 to `take` in parts. False if `bytes` are not valid in `encoding`.
template <typename Take>
bool convert(std::string& bytes, const char* encoding, const Take& take) {
  const std::unique_ptr<void, decltype(&iconv_close)> converter(iconv_open("UTF-8", encoding),
                                                                iconv_close);
  std::array<char, kChunkBytes> chunk{};
  char* in = bytes.data();
  std::size_t inLeft = bytes.size();
  while (inLeft > 0) {
    char* out = chunk.data();
    std::size_t outLeft = chunk.size();
    const std::size_t result = iconv(converter.get(), &in, &inLeft, &out, &outLeft);
    if (result == static_cast<std::size_t>(-1) && errno != E2BIG) return false;
    take(std::string_view(chunk.data(), out));
  }
  return true;
}

std::optional<std::string> toUtf8(std::string& bytes, const char* encoding) {
  std::string text;
  if (!convert(bytes, encoding, [&](std::string_view part) { text += part; })) return std::nullopt;
  return text;
}

std::optional<std::string> decode(std::string bytes) {
  // Without a byte-order mark, UTF-16 shows by the zero half of its first letter.
  if (bytes.size() >= 2) {
    if (bytes.starts_with("\xff\xfe") || bytes[1] == '\0') return toUtf8(bytes, "UTF-16LE");
    if (bytes.starts_with("\xfe\xff") || bytes[0] == '\0') return toUtf8(bytes, "UTF-16BE");
  }
  if (std::ranges::all_of(bytes, [](unsigned char c) { return c < 0x80; }) ||
      convert(bytes, "UTF-8", [](std::string_view /*same*/) {})) {
    return bytes;
  }
  return toUtf8(bytes, "WINDOWS-1252");
}

/// Ends lines with "\n" alone, and drops a byte-order mark at the start of any: files get joined.
void normalize(std::string& text) {
  constexpr auto kByteOrderMark = "\xef\xbb\xbf"sv;
  std::size_t kept = std::min({text.find('\r'), text.find(kByteOrderMark), text.size()});
  for (std::size_t i = kept; i < text.size(); ++i) {
    const std::string_view rest = std::string_view(text).substr(i);
    if ((kept == 0 || text[kept - 1] == '\n') && rest.starts_with(kByteOrderMark)) {
      i += kByteOrderMark.size() - 1;
    } else if (!rest.starts_with("\r\n")) {
      text[kept++] = text[i] == '\r' ? '\n' : text[i];
    }
  }
  text.resize(kept);
}

/// A link, a pipe or a device is not replaced by a new file.
bool isWrittenThrough(const std::filesystem::path& path) {
  std::error_code missing;
  const auto kind = std::filesystem::symlink_status(path, missing);
  return exists(kind) && !is_regular_file(kind);
}

}  // namespace

std::string readTextFile(const std::filesystem::path& path) {
  return decodeText(readBytes(path), sourceName(path));
}

std::string decodeText(std::string bytes, const std::string& source) {
  std::optional<std::string> text = decode(std::move(bytes));
  if (!text || text->find('\0') != std::string::npos)
    throw InputError(source + ": is not text; expected UTF-8 or UTF-16");
  normalize(*text);
  return *std::move(text);
}

void writeTextFile(const std::filesystem::path& path, std::string_view text) {
  std::error_code error;
  const bool isReplaced = !isWrittenThrough(path);
  const std::string draft = path.string() + (isReplaced ? fmt::format(".{}.tmp", getpid()) : "");
  std::ofstream out(draft, std::ios::binary);
  out << text;
  out.close();
  error.assign(out ? 0 : errno, std::generic_category());
  if (out && isReplaced) std::filesystem::rename(draft, path, error);
  if (out && !error) return;
  const std::string problem = error.message();
  if (isReplaced) std::filesystem::remove(draft, error);
  throw SystemError(fmt::format("cannot write {}: {}", path.string(), problem));
}

void checkWritable(const std::filesystem::path& path) {
  const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
  std::error_code ignored;
  if (path.empty() || path == "-" || is_directory(path, ignored))
    throw InputError(
        fmt::format("expected the name of a file to write, got \"{}\"", path.string()));
  if (!is_directory(folder, ignored)) refuse(path, "its folder does not exist");
  if (exists(path, ignored) && access(path.c_str(), W_OK) != 0) refuse(path, "it can't be written");
  if (!isWrittenThrough(path) && access(folder.c_str(), W_OK) != 0)
    refuse(path, "its folder can't be written");
}

std::string sourceName(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

std::filesystem::path relativeTo(const std::filesystem::path& namedIn, const std::string& path) {
  return namedIn.parent_path() / path;
}

}  // namespace gpuscale
