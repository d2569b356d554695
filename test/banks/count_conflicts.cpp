// Prints the modelled shared-memory traffic of one permute call.
#include <CLI/CLI.hpp>
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include "bank_model.hpp"
#include "support/checks.hpp"

namespace {

using support::indices;

void print(const banks::tally& count) {
  std::printf(",%lld,%lld,%lld", static_cast<long long>(count.instructions), static_cast<long long>(count.wavefronts),
              static_cast<long long>(count.conflicts));
}

std::size_t bytes_of(const indices& shape, std::size_t element_size) {
  constexpr std::size_t most = std::size_t{1} << 32;
  std::size_t total = element_size;
  for (const std::int64_t extent : shape) {
    if (static_cast<std::size_t>(extent) > most / total) throw std::invalid_argument("--shape is over 4 GiB");
    total *= extent;
  }
  return total;
}

void count(const std::string& target, const indices& shape, const indices& perm, std::size_t element_size,
           int pipeline) {
  const tilepose::gpu played = tilepose::detail::gpu_from_name(target.c_str());
  if (!banks::is_modelled(played)) throw std::invalid_argument("there is no bank model of --target " + target);
  const support::guarded_buffer in(bytes_of(shape, element_size), {}, support::guarded_buffer::role::input);
  const support::guarded_buffer out(bytes_of(shape, element_size), {}, support::guarded_buffer::role::output);

  support::conditions conditions;
  conditions.target = target;
  conditions.pipeline = pipeline;
  const support::scoped_conditions scope(conditions);
  const banks::model model(played);
  const support::outcome call =
      support::element_of_size(element_size).permute_dense(in.data(), out.data(), shape, perm);
  if (!call.ok()) throw std::invalid_argument(call.message);

  std::printf("%s,%s,%d,%u", target.c_str(), call.kernel.c_str(), call.transposing_reads ? 1 : 0, call.blocks);
  print(model.loads);
  print(model.stores);
  std::printf("\n");
}

}  // namespace

int main(int argc, char** argv) try {
  indices shape, perm;
  std::size_t element_size = 2;
  int pipeline = -1;
  std::vector<std::string> targets{"sm_90", "gfx942", "gfx950"};
  CLI::App app("Runs one permute on the emulator and prints its modelled shared-memory traffic as CSV.");
  app.add_option("--shape", shape, "The input's extents, such as 64,49,512")
      ->required()
      ->delimiter(',')
      ->check(CLI::PositiveNumber);
  app.add_option("--perm", perm, "The axis order, such as 0,2,1")->required()->delimiter(',');
  app.add_option("--bytes", element_size, "The size of an element")
      ->check(CLI::IsMember({1, 2, 4, 8, 16}))
      ->capture_default_str();
  app.add_option("--target", targets, "sm_90, gfx942, gfx950, gfx1100 or gfx1201")
      ->delimiter(',')
      ->capture_default_str();
  app.add_option("--pipeline", pipeline, "0: portable. 1: transposing reads. Default: as the target is tuned")
      ->check(CLI::Range(0, 1));
  CLI11_PARSE(app, argc, argv);

  std::printf(
      "target,kernel,transposing_reads,blocks,loads,load_wavefronts,load_conflicts,"
      "stores,store_wavefronts,store_conflicts\n");
  for (const std::string& target : targets) count(target, shape, perm, element_size, pipeline);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
