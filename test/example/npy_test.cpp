#include "transpose/npy.hpp"

#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "transpose/bad_input.hpp"

namespace transpose_example {
namespace {

std::string file_with(const std::string& header, std::size_t data_bytes, int version = 2) {
  std::string file = std::string("\x93NUMPY") + static_cast<char>(version) + '\0';
  for (int i = 0; i < (version == 1 ? 2 : 4); ++i) file += static_cast<char>(header.size() >> (8 * i));
  return file + header + std::string(data_bytes, 'x');
}

std::string dict_with(const std::string& descr, const std::string& shape) {
  return "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }\n";
}

npy_header read(const std::string& file) {
  std::istringstream stream(file);
  return read_npy_header(stream, static_cast<std::int64_t>(file.size()));
}

void expect_refusal(const std::string& file, const std::string& cause) {
  try {
    read(file);
    ADD_FAILURE() << "accepted, though " << cause;
  } catch (const bad_input& fault) {
    EXPECT_NE(std::string(fault.what()).find(cause), std::string::npos) << fault.what();
  }
}

TEST(npy, reads_headers_of_other_writers_and_of_python_2) {
  const npy_header header = read(file_with("{\"shape\":(2L,3L),u'descr':u'>U5',\t'fortran_order':True}", 127, 1));
  EXPECT_EQ(header.descr, "'>U5'");
  EXPECT_EQ(header.item_bytes, 20);
  EXPECT_EQ(header.shape, (integer_list{2, 3}));
  EXPECT_TRUE(header.fortran_order);
  EXPECT_EQ(header.data_bytes, 120);
  EXPECT_EQ(header.trailing_bytes, 7);
}

TEST(npy, sizes_nested_records) {
  const std::string descr = R"([('a\'b', '<f4', (2, 3)), ('', '|V3'), (('title', 'c'), [('d', '<M8[ns]')])])";
  EXPECT_EQ(read(file_with(dict_with(descr, "()"), 35)).item_bytes, 35);
}

TEST(npy, keeps_a_record_as_it_is_spelled) {
  const std::string descr = "[('a', 'float32'), ('b', '<u1'), ('c', 'd')]";
  const npy_header header = read(file_with(dict_with(descr, "()"), 13));
  EXPECT_EQ(header.descr, descr);
  EXPECT_EQ(header.item_bytes, 13);
}

TEST(npy, names_the_cause_of_each_refusal) {
  expect_refusal("PK\x03\x04 an archive", ".npz");
  expect_refusal("a,b,c\n1,2,3\n", "not a .npy");
  expect_refusal(file_with(dict_with("'<f4'", "(1,)"), 4, 4), "version 4.0");
  expect_refusal(file_with(std::string((1 << 20) + 1, ' '), 0), "1 MiB");
  expect_refusal(file_with(dict_with("'|O'", "(1,)"), 8), "object array");
  expect_refusal(file_with(dict_with("[('a', '|O')]", "(1,)"), 8), "object array");
  expect_refusal(file_with(dict_with("'<f3'", "(1,)"), 3), "unknown element type '<f3'");
  expect_refusal(file_with(dict_with("'object'", "(1,)"), 8), "object array");
  for (const char* descr : {"''", "'<'", "'float8'", "'f4x'", "'f4[s]'", "'[s]'", "'M8[s'", "\"M8[']\""}) {
    expect_refusal(file_with(dict_with(descr, "(1,)"), 8), "unknown element type");
  }
  expect_refusal(file_with(dict_with("'<f4'", "(-1,)"), 4), "negative");
  expect_refusal(file_with(dict_with("'<f4'", "(2, 3)"), 23), "promises 24 bytes");
  expect_refusal(file_with(dict_with("'<f4'", "(4294967296, 4294967296)"), 0), "promises over 2^63");
  expect_refusal(file_with(dict_with("'<f4'", "(99999999999999999999,)"), 0), "64 bits");
  expect_refusal(file_with(dict_with("'<f4'", "(" + join(integer_list(65, 1), ",") + ")"), 4), "64 axes");
  expect_refusal(file_with(dict_with(std::string(100000, '['), "()"), 0), "nesting");
  expect_refusal(file_with("{'descr': '<f4', 'shape': ()}", 4), "'fortran_order'");
}

TEST(npy, refuses_a_file_cut_at_any_byte) {
  const std::string file = file_with(dict_with("'<i2'", "(3, 5)"), 30);
  for (std::size_t size = 0; size < file.size(); ++size) expect_refusal(file.substr(0, size), "cut off");
}

TEST(npy, a_long_header_is_written_as_version_2) {
  const std::string descr = "[('" + std::string(70000, 'n') + "', '|u1')]";
  const std::string header = format_npy_header(descr, false, {0});
  EXPECT_EQ(header[6], 2);
  EXPECT_EQ(header.size() % 64, 0U);
  EXPECT_EQ(read(header).descr, descr);
}

std::string mutate(std::string text, std::mt19937& random) {
  static const std::string tokens[] = {"(",  ")", "[", "]", "{", "}", ",", ":",    "'",          "\"",
                                       "\\", "-", "0", "7", "L", "u", "O", "True", "4294967296", "9223372036854775807"};
  for (unsigned edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
    const std::size_t at = random() % text.size();
    const unsigned edit = random() % 4;
    if (edit == 0) text[at] = static_cast<char>(random());
    if (edit == 1) text.erase(at, 1 + random() % 6);
    if (edit == 2) text.insert(at, tokens[random() % std::size(tokens)]);
    if (edit == 3) text.insert(at, text.substr(random() % text.size(), random() % 12));
  }
  return text;
}

// Under the sanitizers, this also shows that no header leads to a wild read or an overflow.
TEST(npy, a_mutated_header_is_refused_or_describes_data_that_is_there) {
  const std::string originals[] = {dict_with("'<f2'", "(2, 3, 5)"), dict_with("'>M8[ns]'", "(7,)"),
                                   dict_with("[('a', '<U2', (2,)), ('b', [('c', '|b1')])]", "(0, 3)")};
  std::mt19937 random(2026);
  int accepted = 0;
  int refused = 0;
  for (int round = 0; round < 20000; ++round) {
    const std::string& original = originals[round % 3];
    const int version = 1 + static_cast<int>(random() % 3);
    const std::string file = round % 4 == 0 ? mutate(file_with(original, 64, version), random)
                                            : file_with(mutate(original, random), 64, version);
    std::istringstream stream(file);
    npy_header header;
    try {
      header = read_npy_header(stream, static_cast<std::int64_t>(file.size()));
    } catch (const bad_input&) {
      ++refused;
      continue;
    }
    ++accepted;
    auto bytes = static_cast<double>(header.item_bytes);
    for (const std::int64_t extent : header.shape) bytes *= static_cast<double>(extent);
    ASSERT_EQ(bytes, static_cast<double>(header.data_bytes)) << "round " << round;
    ASSERT_LE(std::int64_t{stream.tellg()} + header.data_bytes, static_cast<std::int64_t>(file.size()));
    const std::string rewritten = format_npy_header(header.descr, header.utf8, header.shape);
    ASSERT_EQ(read(rewritten + std::string(header.data_bytes, 'x')).shape, header.shape) << "round " << round;
  }
  EXPECT_GT(accepted, 200);
  EXPECT_GT(refused, 200);
}

}  // namespace
}  // namespace transpose_example
