mod detail;
mod devices;
mod elimination;
mod families;
mod frame;
mod steering;
mod support;
