// Writes the picture of a policy as SVG. Policies are types, so to draw your own, add a line to the list.
#include <cstdint>
#include <iostream>
#include <map>
#include <string>

#include "common/output.hpp"
#include "policy_picture.hpp"

int main(int argc, char** argv) {
  using namespace tilepose;
  using policy_picture::draw;
  const std::map<std::string, void (*)(std::ostream&)> pictures{
      {"square", draw<float, transpose_policy<block_tile<32, 32>, thread_tile<4, 4>>>},
      {"repeats", draw<float, transpose_policy<block_tile<32, 32>, thread_tile<8, 4>>>},
      {"transposing_reads", draw<std::uint16_t, transpose_policy<block_tile<64, 64>, thread_tile<8, 8>,
                                                                 vector_bytes<16, 16>, pipeline::transposing_reads>>},
  };

  if (argc != 3 || pictures.count(argv[1]) == 0) {
    std::cerr << "usage: " << argv[0] << " POLICY FILE.svg, where POLICY is one of:";
    for (const auto& picture : pictures) std::cerr << ' ' << picture.first;
    std::cerr << '\n';
    return 2;
  }
  try {
    common::text_output svg(common::find_destination(argv[2], argv[2]));
    pictures.at(argv[1])(svg);
    svg.close();
  } catch (const common::write_error& error) {
    std::cerr << "tilepose_draw_policy: " << error.what() << '\n';
    return 2;
  }
}
