//! Whole Zarr hierarchies: groups, the conventions of xarray and OME, and copies.
#![no_std]
#![forbid(unsafe_code)]
