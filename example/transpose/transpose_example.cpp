// tile_example_transpose: transposes a random tensor or a .npy file, checks the result and times it.
// The calls into the library are in transpose_api.cpp.
#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <memory>
#include <new>
#include <random>

#include "bad_input.hpp"
#include "chunks.hpp"
#include "common/output.hpp"
#include "input.hpp"
#include "measure.hpp"
#include "options.hpp"
#include "problem.hpp"
#include "reference.hpp"
#include "report.hpp"
#include "staged_file.hpp"

namespace transpose_example {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;

void refuse_to_lose_data(const options& flags, const input& source) {
  if (flags.json && (same_file(flags.json_path, flags.in_path) || same_file(flags.json_path, flags.out_path))) {
    throw bad_input("-jsonfile=" + flags.json_path + ": expected a file other than those of -in and -out");
  }
  if (source.header() && source.header()->trailing_bytes != 0 && same_file(flags.in_path, flags.out_path)) {
    throw bad_input("-out=" + flags.out_path +
                    ": expected another file, as this holds more data after its first array");
  }
}

// The input is read a second time, so that the host and the device never hold it at once.
std::optional<std::int64_t> first_wrong_element(const problem& p, input& source, const measurement& run,
                                                progress& shown) {
  if (p.out_bytes == 0) return std::nullopt;
  const std::unique_ptr<char[]> data(new char[p.in_bytes]);
  for_each_chunk(p.in_bytes, shown, "reading again",
                 [&](std::int64_t offset, std::int64_t bytes) { source.read(p, &data[offset], bytes); });

  const stored_move move = make_stored_move(p);
  std::vector<char> found(chunk_bytes);
  std::vector<char> expected(chunk_bytes);
  std::optional<std::int64_t> wrong;
  for_each_chunk(p.out_bytes, shown, "checking", [&](std::int64_t offset, std::int64_t bytes) {
    if (wrong) return;
    run.download(offset, bytes, found.data());
    reference_chunk(p, move, data.get(), offset, bytes, expected.data());
    if (std::memcmp(found.data(), expected.data(), bytes) == 0) return;
    const std::int64_t at = std::mismatch(found.begin(), found.end(), expected.begin()).first - found.begin();
    wrong = (offset + at) / p.out_type.bytes;
  });
  return wrong;
}

void write_tensor(const problem& p, const input& source, const measurement& run, progress& shown, staged_file& file) {
  std::string chunk(chunk_bytes, '\0');
  // Like np.ascontiguousarray, this gives a scalar one axis.
  file.write(format_npy_header(p.out_type.descr, source.header() && source.header()->utf8,
                               p.out_shape.empty() ? integer_list{1} : p.out_shape));
  for_each_chunk(p.out_bytes, shown, "writing", [&](std::int64_t offset, std::int64_t bytes) {
    run.download(offset, bytes, chunk.data());
    file.write(std::string_view(chunk).substr(0, bytes));
  });
  file.close();
}

int run_example(const options& flags) {
  using common::destination;
  const destination tensor_to = common::find_destination("-out=" + flags.out_path, flags.out_path);
  const destination json_to =
      common::find_destination("-jsonfile=" + flags.json_path, flags.json ? flags.json_path : "");
  const destination text_to = common::text_destination({tensor_to, json_to});
  progress shown(takes(tensor_to, STDERR_FILENO) || takes(json_to, STDERR_FILENO) ? nullptr : &std::cerr);

  input source(flags.in_path);
  refuse_to_lose_data(flags, source);
  problem p = make_problem(flags, source.header());
  if (source.header() && source.header()->trailing_bytes != 0)
    p.notes.emplace_back("only the first array of -in is read");
  prepare_device(p, flags);

  verdict check;
  check.checked = flags.verify;
  if (!source.header()) check.seed = flags.seed >= 0 ? flags.seed : std::int64_t{std::random_device{}()};
  source.rewind(check.seed.value_or(0));
  const measurement run = measure(p, flags, source, shown);
  source.rewind();
  if (flags.verify) check.first_wrong_element = first_wrong_element(p, source, run, shown);

  // Everything is written in full before a file replaces an old one. A wrong result is reported but not saved.
  std::optional<staged_file> tensor, json;
  if (!flags.out_path.empty() && !check.first_wrong_element)
    write_tensor(p, source, run, shown, tensor.emplace(tensor_to));
  if (flags.json) {
    json.emplace(json_to).write(json_report(p, flags, run, check));
    json->close();
  }
  common::write_text(text_to, text_report(p, flags, run, check));
  if (json) json->commit();
  if (tensor) tensor->commit();
  return check.first_wrong_element ? exit_failure : 0;
}

// Messages quote flags and files, which may hold line breaks.
int fail(std::string message, int exit_code) {
  std::replace_if(message.begin(), message.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  std::cerr << "tile_example_transpose: " << message << '\n';
  return exit_code;
}

// Also the handler for a failed `new`, whose exception a stream would swallow and a destructor could not pass on.
[[noreturn]] void end_without_memory() {
  remove_temporary_files();
  std::fputs(
      "tile_example_transpose: the tensor does not fit in memory: expected smaller -N, -C, -H, -W, -shape or -in\n",
      stderr);
  std::_Exit(exit_bad_input);
}

}  // namespace
}  // namespace transpose_example

int main(int argc, char** argv) {
  using namespace transpose_example;
  common::reserve_standard_descriptors();
  std::set_new_handler(end_without_memory);
  try {
    const std::optional<options> flags = parse_options({argv + 1, argv + argc});
    return flags ? run_example(*flags) : 0;
  } catch (const bad_input& fault) {
    return fail(fault.what(), exit_bad_input);
  } catch (const common::write_error& fault) {
    return fail(fault.what(), exit_bad_input);
  } catch (const std::bad_alloc&) {
    end_without_memory();
  } catch (const std::exception& fault) {
    return fail(fault.what(), exit_failure);
  }
}
