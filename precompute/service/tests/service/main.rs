mod loading;
mod posing;
mod watching;
