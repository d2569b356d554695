// tilepose._core. The package's own Python is its only caller, and _core.pyi has its types.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "view.hpp"

namespace nb = nanobind;
using namespace binding;
using namespace nb::literals;

NB_MODULE(_core, core) {  // NOLINT(performance-unnecessary-value-param)
  core.attr("backend") = TILEPOSE_BACKEND;
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const unsupported_type& error) {
      PyErr_SetString(PyExc_TypeError, error.what());
    }
  });

  nb::class_<view>(core, "View")
      .def(nb::init<nb::handle, const std::string&, stream_handle>(), "array"_a.none(), "name"_a, "stream"_a)
      .def_ro("dtype", &view::dtype)
      .def_ro("itemsize", &view::itemsize)
      .def_ro("shape", &view::shape)
      .def_ro("strides", &view::strides)
      .def_ro("device", &view::device)
      .def_ro("is_writable", &view::is_writable)
      .def_prop_ro("is_dense", [](const view& self) { return self.is_dense(); })
      .def("join_last_axis", &view::join_last_axis)
      .def("may_overlap", &view::may_overlap)
      .def("permuted_shape", [](const view& self, const indices& axes) { return permuted_shape(self, axes); })
      .def("axes_between", [](const view& self, std::string_view layout_in, std::string_view layout_out) {
        return axes_between(self, layout_in, layout_out);
      });
  core.def("current_stream", current_stream, "array"_a.none());

  // A launch can block while the device's queue is full, and the emulator does all its work in one.
  const nb::call_guard<nb::gil_scoped_release> without_gil;
  core.def("synchronize", synchronize, without_gil);
  core.def(
      "permute",
      [](const view& x, const view& out, const indices& axes, stream_handle stream) {
        permute(x, out, axes, nullptr, stream);
      },
      without_gil);
  core.def(
      "permute_channels",
      [](const view& x, const view& out, const indices& axes, int axis, const view* scale, const view* bias,
         double fill, stream_handle stream) {
        const channel_work channels{axis, scale, bias, fill};
        permute(x, out, axes, &channels, stream);
      },
      "x"_a, "out"_a, "axes"_a, "axis"_a, "scale"_a.none(), "bias"_a.none(), "fill"_a, "stream"_a, without_gil);
  core.def(
      "copy_pieces",
      [](const std::vector<const view*>& sources, const std::vector<const view*>& targets, stream_handle stream) {
        copy_pieces({sources.begin(), sources.end()}, {targets.begin(), targets.end()}, stream);
      },
      without_gil);
  core.def(
      "transpose_4bit", [](const view& x, const view& out, stream_handle stream) { transpose_4bit(x, out, stream); },
      without_gil);
  core.def("in_place_workspace_bytes", [](const view& x) { return in_place_workspace_bytes(x); });
  core.def(
      "transpose_in_place",
      [](const view& x, const view* workspace, stream_handle stream) { transpose_in_place(x, workspace, stream); },
      "x"_a, "workspace"_a.none(), "stream"_a, without_gil);
  core.def(
      "quantize_transpose",
      [](const view& x, const std::string& recipe, const std::string& encoding, const std::string& scale_layout,
         bool rounds_down, float epsilon, bool power_of_two, const view* scale, const view* amax,
         const view* tensor_scale, const view* scratch, const view* data, const view* scales, const view* data_t,
         const view* scales_t, stream_handle stream) {
        quantize_transpose(
            x, {recipe, encoding, scale_layout, rounds_down, epsilon, power_of_two, scale, amax, tensor_scale, scratch},
            {data, scales}, {data_t, scales_t}, stream);
      },
      "x"_a, "recipe"_a, "encoding"_a, "scale_layout"_a, "rounds_down"_a, "epsilon"_a, "power_of_two"_a,
      "scale"_a.none(), "amax"_a.none(), "tensor_scale"_a.none(), "scratch"_a.none(), "data"_a.none(),
      "scales"_a.none(), "data_t"_a.none(), "scales_t"_a.none(), "stream"_a, without_gil);
}
