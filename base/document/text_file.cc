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

/// Empty if `bytes` are not valid in `encoding`.
std::optional<std::string> toUtf8(std::string& bytes, const char* encoding) {
  const std::unique_ptr<void, decltype(&iconv_close)> converter(iconv_open("UTF-8", encoding),
                                                                iconv_close);
  std::string text;
  std::array<char, kChunkBytes> chunk{};
  char* in = bytes.data();
  std::size_t inLeft = bytes.size();
  while (inLeft > 0) {
    char* out = chunk.data();
    std::size_t outLeft = chunk.size();
    const std::size_t result = iconv(converter.get(), &in, &inLeft, &out, &outLeft);
    if (result == static_cast<std::size_t>(-1) && errno != E2BIG) return std::nullopt;
    text.append(chunk.data(), out);
  }
  return text;
}

std::optional<std::string> decode(std::string bytes) {
  // Without a byte-order mark, UTF-16 shows by the zero half of its first letter.
  if (bytes.size() >= 2) {
    if (bytes.starts_with("\xff\xfe") || bytes[1] == '\0') return toUtf8(bytes, "UTF-16LE");
    if (bytes.starts_with("\xfe\xff") || bytes[0] == '\0') return toUtf8(bytes, "UTF-16BE");
  }
  if (std::ranges::all_of(bytes, [](unsigned char c) { return c < 0x80; })) return bytes;
  if (auto text = toUtf8(bytes, "UTF-8")) return text;
  return toUtf8(bytes, "WINDOWS-1252");
}

void normalizeLineEnds(std::string& text) {
  std::size_t kept = std::min(text.find('\r'), text.size());
  for (std::size_t i = kept; i < text.size(); ++i) {
    if (text[i] == '\r' && i + 1 < text.size() && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

}  // namespace

std::string readTextFile(const std::filesystem::path& path) {
  std::optional<std::string> text = decode(readBytes(path));
  if (!text || text->find('\0') != std::string::npos) {
    refuse(path, "is not text; expected UTF-8 or UTF-16");
  }
  constexpr auto kByteOrderMark = "\xef\xbb\xbf"sv;
  if (text->starts_with(kByteOrderMark)) text->erase(0, kByteOrderMark.size());
  normalizeLineEnds(*text);
  return *std::move(text);
}

void writeTextFile(const std::filesystem::path& path, std::string_view text) {
  std::error_code error;
  // A link, a pipe or a device is written through.
  const auto kind = std::filesystem::symlink_status(path, error);
  const bool isReplaced = !exists(kind) || is_regular_file(kind);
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
  if (path.empty() || is_directory(path, ignored))
    throw InputError(
        fmt::format("expected the name of a file to write, got \"{}\"", path.string()));
  if (!is_directory(folder, ignored)) refuse(path, "its folder does not exist");
  if (access((exists(path, ignored) ? path : folder).c_str(), W_OK) != 0)
    refuse(path, "it can't be written");
}

std::string sourceName(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

std::filesystem::path relativeTo(const std::filesystem::path& namedIn, const std::string& path) {
  return namedIn.parent_path() / path;
}

}  // namespace gpuscale
