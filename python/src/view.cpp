#include "view.hpp"

#include <dlpack.h>
#include <nanobind/stl/pair.h>

static_assert(DLPACK_MAJOR_VERSION == 1 && DLPACK_MINOR_VERSION >= 3, "tilepose needs the dlpack.h of 1.3 or later");

namespace nb = nanobind;
using namespace nb::literals;

namespace binding {
namespace {

constexpr std::string_view backend = TILEPOSE_BACKEND;

bool is_on_the_host(int kind) { return kind == kDLCPU || kind == kDLCUDAHost || kind == kDLROCMHost; }
bool is_on_cuda(int kind) { return kind == kDLCUDA || kind == kDLCUDAManaged; }

void check_device(int kind, const std::string& name) {
  if (backend == "cuda" ? is_on_cuda(kind) : backend == "hip" ? kind == kDLROCM : is_on_the_host(kind)) return;
  const std::string place = is_on_the_host(kind) ? "the CPU"
                            : is_on_cuda(kind)   ? "a CUDA device"
                            : kind == kDLROCM    ? "a ROCm device"
                                                 : "a device of DLPack's type " + std::to_string(kind);
  throw std::invalid_argument(name + " is on " + place + ", but this tilepose was built for the " +
                              std::string(backend) + " backend, and never copies between devices. Move the array, " +
                              "or install tilepose again with TILEPOSE_PLATFORM set");
}

std::string dtype_name(DLDataType type) {
  const std::string bits = std::to_string(type.bits);
  const std::string lanes = type.lanes == 1 ? "" : "_x" + std::to_string(type.lanes);
  // clang-format off
  switch (type.code) {
    case kDLInt:             return "int" + bits + lanes;
    case kDLUInt:            return "uint" + bits + lanes;
    case kDLFloat:           return "float" + bits + lanes;
    case kDLBfloat:          return "bfloat" + bits + lanes;
    case kDLComplex:         return "complex" + bits + lanes;
    case kDLBool:            return "bool" + lanes;
    case kDLFloat8_e4m3fn:   return "float8_e4m3fn" + lanes;
    case kDLFloat8_e4m3fnuz: return "float8_e4m3fnuz" + lanes;
    case kDLFloat8_e5m2:     return "float8_e5m2" + lanes;
    case kDLFloat8_e5m2fnuz: return "float8_e5m2fnuz" + lanes;
    case kDLFloat8_e8m0fnu:  return "float8_e8m0fnu" + lanes;
    case kDLFloat4_e2m1fn:   return "float4_e2m1fn" + lanes;
    default:                 return "dlpack" + std::to_string(type.code) + "_" + bits + lanes;
  }
  // clang-format on
}

array array_of(const DLTensor& tensor, const std::string& name) {
  check_device(tensor.device.device_type, name);
  const int bits = tensor.dtype.bits * tensor.dtype.lanes;
  array found{static_cast<char*>(tensor.data) + tensor.byte_offset, dtype_name(tensor.dtype), bits / 8,
              indices(tensor.shape, tensor.shape + tensor.ndim),    indices(tensor.ndim),     tensor.device.device_id};
  if (bits == 0 || bits % 8 != 0) {
    throw unsupported_type(name + " holds " + found.dtype + ", whose elements are no whole bytes");
  }
  std::uint64_t dense = 1;  // unsigned, since the stride of an axis with one element may be anything
  for (int i = tensor.ndim; i-- > 0; dense *= tensor.shape[i]) {
    const std::uint64_t stride = tensor.strides != nullptr ? tensor.strides[i] : dense;
    found.strides[i] = tensor.shape[i] > 1 ? static_cast<std::int64_t>(stride * found.itemsize) : 0;
  }
  return found;
}

template <class Managed>
void release(void* erased) {
  auto* const managed = static_cast<Managed*>(erased);
  if (managed->deleter != nullptr) managed->deleter(managed);
}

/// Null if the capsule has another name. Otherwise the tensor is now the caller's to release.
template <class Managed>
Managed* take_from(nb::handle capsule, const char* name, const char* used_name) {
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) return nullptr;
  auto* const managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), name));
  PyCapsule_SetName(capsule.ptr(), used_name);
  return managed;
}

const DLPackExchangeAPI* exchange_api_of(nb::handle object) {
  static PyObject* const attribute = PyUnicode_InternFromString("__dlpack_c_exchange_api__");
  constexpr const char* name = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(object.type(), nb::handle(attribute), nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) return nullptr;
  auto* header = static_cast<const DLPackExchangeAPIHeader*>(PyCapsule_GetPointer(capsule.ptr(), name));
  while (header != nullptr && header->version.major != DLPACK_MAJOR_VERSION) header = header->prev_api;
  return reinterpret_cast<const DLPackExchangeAPI*>(header);
}

stream_handle work_stream(const DLPackExchangeAPI& api, DLDevice device) {
  void* stream = nullptr;
  if (!is_on_the_host(device.device_type) &&
      api.current_work_stream(device.device_type, device.device_id, &stream) != 0) {
    throw nb::python_error();
  }
  return reinterpret_cast<stream_handle>(stream);
}

nb::object capsule_of(nb::handle object, const std::string& name, stream_handle stream) {
  if (!nb::hasattr(object, "__dlpack__") || !nb::hasattr(object, "__dlpack_device__")) {
    throw unsupported_type(name + " is no array: the type " + nb::inst_name(object).c_str() + " does not speak DLPack");
  }
  const int kind = nb::cast<int>(nb::int_(object.attr("__dlpack_device__")()[0]));
  check_device(kind, name);
  // On CUDA the protocol spells the null stream as 1.
  const nb::object consumer =
      is_on_the_host(kind) ? nb::none() : nb::cast(stream == 0 && is_on_cuda(kind) ? 1 : stream);
  try {
    return object.attr("__dlpack__")("stream"_a = consumer,
                                     "max_version"_a = std::pair(DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return object.attr("__dlpack__")("stream"_a = consumer);
}

}  // namespace

view::view(nb::handle object, const std::string& name, stream_handle stream) {
  const auto adopt = [&](DLManagedTensorVersioned* managed) {
    owner_ = {managed, release<DLManagedTensorVersioned>};
    if (managed->version.major != DLPACK_MAJOR_VERSION) {
      throw unsupported_type(name + " speaks DLPack " + std::to_string(managed->version.major) + ", and tilepose 1");
    }
    is_writable = (managed->flags & (DLPACK_FLAG_BITMASK_READ_ONLY | DLPACK_FLAG_BITMASK_IS_COPIED)) == 0;
    static_cast<array&>(*this) = array_of(managed->dl_tensor, name);
  };

  if (const DLPackExchangeAPI* api = exchange_api_of(object)) {
    DLManagedTensorVersioned* managed = nullptr;
    if (api->managed_tensor_from_py_object_no_sync(object.ptr(), &managed) != 0) throw nb::python_error();
    adopt(managed);
    if (work_stream(*api, managed->dl_tensor.device) == stream) return;  // only __dlpack__ orders two streams
  }
  const nb::object capsule = capsule_of(object, name, stream);
  if (auto* managed = take_from<DLManagedTensorVersioned>(capsule, "dltensor_versioned", "used_dltensor_versioned")) {
    adopt(managed);
  } else if (auto* plain = take_from<DLManagedTensor>(capsule, "dltensor", "used_dltensor")) {
    owner_ = {plain, release<DLManagedTensor>};
    static_cast<array&>(*this) = array_of(plain->dl_tensor, name);
  } else {
    throw unsupported_type(name + " is no array: its __dlpack__ gave no unused DLPack capsule");
  }
}

void view::join_last_axis(const std::string& element_dtype) {
  dtype = element_dtype;
  itemsize = shape.back();
  shape.pop_back();
  strides.pop_back();
}

bool view::may_overlap(const view& other) const {
  const auto ends_of = [](const array& of) {
    std::pair ends(reinterpret_cast<std::intptr_t>(of.data), reinterpret_cast<std::intptr_t>(of.data) + of.itemsize);
    for (std::size_t i = 0; i < of.shape.size(); ++i) {
      (of.strides[i] < 0 ? ends.first : ends.second) += (of.shape[i] - 1) * of.strides[i];
    }
    return ends;
  };
  const auto own = ends_of(*this), others = ends_of(other);
  return size() > 0 && other.size() > 0 && own.first < others.second && others.first < own.second;
}

std::optional<stream_handle> current_stream(nb::handle object) {
  const DLPackExchangeAPI* api = exchange_api_of(object);
  if (api == nullptr || api->dltensor_from_py_object_no_sync == nullptr) return {};
  DLTensor tensor;
  if (api->dltensor_from_py_object_no_sync(object.ptr(), &tensor) != 0) throw nb::python_error();
  return work_stream(*api, tensor.device);
}

}  // namespace binding
