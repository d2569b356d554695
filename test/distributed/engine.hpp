// The engines behind one interface, for the ranks of MPI_COMM_WORLD. Each file that has one adds it to engines().
#pragma once

#include <map>
#include <memory>

#include "scenario.hpp"

namespace support {

class engine {
 public:
  virtual ~engine() = default;
  virtual tilepose::status set_up(const indices& extents, std::int64_t element_bytes, const distributed::box& held,
                                  const distributed::box& wanted, tilepose::stream_t stream) = 0;
  virtual std::size_t workspace_bytes() const = 0;
  virtual tilepose::status run(const void* in, void* out, void* workspace, std::size_t bytes,
                               tilepose::stream_t stream) = 0;
};

inline std::map<std::string, std::function<std::unique_ptr<engine>()>>& engines() {
  static std::map<std::string, std::function<std::unique_ptr<engine>()>> all;
  return all;
}

/// `SetUp` gives a redistribution of type `Plan` its arguments.
template <class Plan, class SetUp>
bool add_engine(const char* name, SetUp set_up) noexcept {
  class adapter : public engine {
   public:
    explicit adapter(SetUp own) : set_up_(own) {}
    tilepose::status set_up(const indices& extents, std::int64_t element_bytes, const distributed::box& held,
                            const distributed::box& wanted, tilepose::stream_t stream) override {
      return set_up_(plan_, stream, extents, element_bytes, held, wanted);
    }
    std::size_t workspace_bytes() const override { return plan_.workspace_bytes(); }
    tilepose::status run(const void* in, void* out, void* workspace, std::size_t bytes,
                         tilepose::stream_t stream) override {
      return plan_.run(in, out, workspace, bytes, stream);
    }

   private:
    SetUp set_up_;
    Plan plan_;
  };
  return engines().emplace(name, [=] { return std::make_unique<adapter>(set_up); }).second;
}

}  // namespace support
