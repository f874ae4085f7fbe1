mod detail;
mod elimination;
mod families;
mod frame;
mod steering;
mod support;
